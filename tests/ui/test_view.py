def test_the_viewport_shows_light_points_as_its_eye_sees_them(window):
    window("view")


def test_render_lights_follow_edits_and_playback(window):
    window("render_lights")
