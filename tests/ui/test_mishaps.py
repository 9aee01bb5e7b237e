def test_a_running_bake_survives_undo_loading_disabling_and_other_windows(window):
    window("interrupted")


def test_drawing_survives_odd_scenes_and_what_is_done_to_them(window):
    window("mishaps")
