def test_every_class_draws(window):
    window("shapes")


def test_handles_drag_snap_and_undo(window):
    window("handles")
