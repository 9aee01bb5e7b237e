def test_refine_and_shadows_in_a_window(window):
    window("shadows")
