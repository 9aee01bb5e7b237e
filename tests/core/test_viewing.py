from pathlib import Path

import numpy as np
import pytest

from drm_lights.core.errors import InputError
from drm_lights.core.lights import (
    BlendDirectional,
    ConeDirectional,
    Flashing,
    Omni,
    Positional,
    Rotating,
    Spot,
)
from drm_lights.core.shading import Rig
from drm_lights.core.viewing.camera import Camera
from drm_lights.core.viewing.depths import unhidden
from drm_lights.core.viewing.framing import camera_of, framed
from drm_lights.core.viewing.glare import glare
from drm_lights.core.viewing.lookup import lookup
from drm_lights.core.viewing.options import ViewOptions
from drm_lights.core.viewing.picture import Painter, picture
from drm_lights.core.viewing.shots import Shot
from drm_lights.core.viewing.stage import Body, Finish, Stage

BLACK_SKY = ViewOptions(sky=0, visibility=1e10)
RED = {"color": (1, 0, 0)}


def seen(lights, eye, target=(0, 0, 0), time=0.0, **options):
    return glare(Rig(lights, time), Camera.aimed(eye, target), ViewOptions(**options))


def square(corners, light=0.0, finish=None):
    triangles = np.int32([(0, 1, 2), (0, 2, 3)])
    values = np.full((2, 3, 3), light, np.float32)
    body = Body("Square", np.float64(corners), triangles, values, True, np.zeros(2, np.int32))
    return Stage([body], [finish or Finish()])


def wall(y, **settings):
    return square([(-5, y, -5), (5, y, -5), (5, y, 5), (-5, y, 5)], **settings)


def test_a_spot_lies_where_a_pinhole_puts_it():
    camera = Camera.aimed((0, -100, 0), (0, 0, 0), (400, 200), 90)
    spots = glare(Rig(Omni(location=(50, 0, -25))), camera, BLACK_SKY)
    assert (spots.x[0], spots.y[0], spots.depths[0]) == pytest.approx((300, 50, 100))


def test_spots_keep_their_place_far_from_the_origin():
    far = np.array([4e6, -5e6, 100])
    near_by = seen(Omni(location=(0.3, 0, 0.1)), (0, -2, 0))
    far_off = seen(Omni(location=far + np.array([0.3, 0, 0.1])), far - (0, 2, 0), far)
    assert (far_off.x, far_off.y) == (pytest.approx(near_by.x), pytest.approx(near_by.y))


@pytest.mark.parametrize(("degrees", "color"), [(3.2, [1, 1, 1]), (2.8, [1, 0, 0])])
def test_the_color_is_that_of_the_sector(degrees, color):
    planes = {"upper_plane_angular_offset": 3.05, "lower_plane_angular_offset": 2.95}
    slope = BlendDirectional(direction=(0, -1, 0), secondary=RED, **planes)
    spots = seen(slope, (0, -500, 500 * np.tan(np.radians(degrees))))
    assert spots.colors.tolist() == [pytest.approx(color)]


def test_sources_and_lamps_that_face_away_or_lie_behind_make_no_spot():
    lights = [Positional(), ConeDirectional(direction=(0, 1, 0)), Omni(location=(0, -200, 0))]
    assert not len(seen(lights, (0, -100, 0)).lamps)


def test_a_flashing_lamp_shows_only_while_it_is_on():
    lamp = Omni(behaviors=[Flashing(period=2, duration=0.5)])
    assert [len(seen(lamp, (0, -99, 0), time=t).lamps) for t in (0.2, 1, 2.2)] == [1, 0, 1]


def test_a_lamp_is_seen_out_to_the_nominal_range_of_the_light_lists():
    # 77 cd have a nominal range of 5 nautical miles.
    lamp = Omni(candela_value=77)
    assert [len(seen(lamp, (0, -miles * 1852, 0)).lamps) for miles in (4.95, 5.05)] == [1, 0]


def test_spots_dim_and_shrink_with_level_distance_and_fog():
    clear = seen(Omni(candela_value=50), (0, -1000, 0))
    for fainter in (
        seen(Omni(candela_value=50, primary={"intensity_level": 0.3}), (0, -1000, 0)),
        seen(Omni(candela_value=50), (0, -2000, 0)),
        seen(Omni(candela_value=50), (0, -1000, 0), visibility=1500),
    ):
        assert fainter.colors.max() < 0.8 * clear.colors.max()
        assert fainter.radii < clear.radii


def test_a_near_lamp_is_as_wide_as_its_diameter():
    camera = Camera.aimed((0, -10, 0), (0, 0, 0), (800, 800), 90)
    assert glare(Rig(Omni(light_diameter=1)), camera, BLACK_SKY).radii == pytest.approx(20)


def test_many_bright_lamps_on_one_pixel_keep_their_hue():
    amber = Omni(primary={"color": (1, 0.5, 0)}, candela_value=1e6)
    pixels = picture([amber] * 9, Camera.aimed((0, -50, 1), (0, 0, 0), (65, 65)), None, BLACK_SKY)
    assert pixels[32, 32].tolist() == pytest.approx([255, 188, 0], abs=1)


def test_a_surface_shows_its_bake_times_its_color():
    stage = wall(0, light=0.5, finish=Finish((1, 0.4, 0)))
    pixels = picture([], Camera.aimed((0, -5, 0), (0, 0, 0), (8, 8)), stage, BLACK_SKY)
    assert pixels.mean(axis=(0, 1)) == pytest.approx([187.5, 123.6, 0], abs=0.2)


def test_an_overlit_surface_keeps_its_hue():
    stage = wall(0, light=1e4, finish=Finish((1, 0.5, 0)))
    pixels = picture([], Camera.aimed((0, -5, 0), (0, 0, 0), (8, 8)), stage, BLACK_SKY)
    assert pixels[4, 4].tolist() == pytest.approx([255, 188, 0], abs=1)


@pytest.mark.parametrize(("y", "is_seen"), [(-1, False), (0, True), (1, True)])
def test_a_wall_hides_only_a_lamp_behind_it(y, is_seen):
    camera = Camera.aimed((0, -20, 0), (0, 0, 0), (32, 32))
    assert picture(Omni(), camera, wall(y), BLACK_SKY).any() == is_seen


def test_lamps_set_flush_into_a_runway_show_from_a_cockpit():
    runway = square([(-30, -9, 0), (30, -9, 0), (30, 4000, 0), (-30, 4000, 0)])
    lamps = Omni(string={"offsets": [(1, y, 0) for y in range(30, 4000, 30)]})
    painter = Painter()
    painter.paint(Rig(lamps), Camera.aimed((0, 0, 2), (0, 500, 0), (64, 64)), runway, BLACK_SKY)
    assert painter.lamps_seen == lamps.lamp_count


def test_a_painter_gives_each_frame_what_a_new_one_would():
    beam = Spot(location=(0, 0, 3), direction=(1, 0, -0.5), behaviors=[Rotating(period=4)])
    cameras = [Camera.aimed((x, -20, 20), (0, 0, 0), (32, 32)) for x in (0, 9)]
    frames = [(0, 0, Stage()), (1, 0, Stage()), (1, 1, Stage())]
    frames += [(1, 1, wall(0, light=0.2)), (1, 1, wall(0, light=0.4))]
    painter, pictures = Painter(), set()
    for time, number, stage in frames:
        painted = painter.paint(Rig(beam, time), cameras[number], stage, BLACK_SKY)
        assert (painted == picture(Rig(beam, time), cameras[number], stage, BLACK_SKY)).all()
        pictures.add(painted.tobytes())
    assert len(pictures) == len(frames)


def test_a_depth_buffer_hides_lamps_but_its_far_plane_does_not():
    near, far = 1, 100
    projection = np.diag([1.0, 1, (near + far) / (near - far), 0])
    projection[2, 3], projection[3, 2] = 2 * near * far / (near - far), -1
    camera = Camera.from_matrices(np.eye(4), projection, (40, 40), 1)
    buffer = np.ones((40, 40), np.float32)
    buffer[:, :20] = (1 / near - 1 / 10) / (1 / near - 1 / far)  # a wall 10 m away, on the left
    places = [(-2, 0, -5), (-4, 0, -10), (-4, 0, -11), (4, 0, -11), (-99, 0, -500), (99, 0, -500)]
    spots = glare(Rig([Omni(location=place) for place in places]), camera, BLACK_SKY)
    assert unhidden(spots, camera, buffer, projection, 1).lamps.tolist() == [0, 1, 3, 5]


@pytest.mark.parametrize("direction", [(1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)])
def test_a_shot_without_an_eye_finds_the_side_from_which_lamps_are_seen(direction):
    row = {"offsets": [(x, 2 * x, 0) for x in range(0, 50, 5)]}
    rig = Rig(ConeDirectional(direction=direction, string=row))
    assert len(glare(rig, camera_of(framed(Shot(), rig, Stage())), BLACK_SKY).lamps) == 10


def test_a_shot_of_a_long_highway_stays_near_enough_to_see_it():
    rig = Rig(Omni(string={"offsets": [(x, 0, 10) for x in range(0, 100_000, 50)]}))
    assert len(glare(rig, camera_of(framed(Shot(), rig, Stage())), ViewOptions()).lamps) > 100


@pytest.mark.parametrize(
    ("name", "last"), [("a.png", "a0010.png"), ("a_##_b.PNG", "a_10_b.PNG"), ("#.png", "10.png")]
)
def test_frames_are_numbered(name, last):
    assert Shot(frames=range(9, 11)).files(Path("out", name))[-1] == Path("out", last)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"eye": (0, float("nan"), 0)}, "eye: must be three numbers"),
        ({"size": (100_000, 10)}, "size: must be a whole number from 1 to 8192"),
        ({"frames": range(5, 2)}, "the last must not come before the first"),
        ({"frames": range(10**9)}, "frames: must be a whole number"),
        ({"frames": range(2), "time": 1}, "either a time or frames"),
        ({"fly_to": (0, 0, 0)}, "a flight needs an eye"),
    ],
)
def test_a_wrong_shot_is_refused(values, message):
    with pytest.raises(InputError, match=message):
        Shot(**values)


def test_a_lookup_table_is_fitted_to_a_flat_beam():
    beam = lookup(Spot(lobe={"horizontal_width": 120, "vertical_width": 2})).beam
    assert np.degrees(beam.azimuths) == pytest.approx([-60, 60], rel=0.03)
    assert np.degrees(beam.elevations) == pytest.approx([-1, 1], rel=0.03)
