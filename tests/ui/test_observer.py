def test_the_observe_panel(window):
    window("observer")
