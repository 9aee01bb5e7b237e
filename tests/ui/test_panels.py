def test_every_panel_draws_for_every_class(window):
    window("panels")


def test_preview_bake_cancel_undo_and_reenabling(window):
    window("preview")
