def test_the_tutorial_works_as_written(window):
    window("tutorial")
