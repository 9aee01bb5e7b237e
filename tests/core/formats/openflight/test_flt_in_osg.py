"""What OpenSceneGraph, which knows nothing of annotations, makes of our files."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import drm_lights as drm
from drm_lights.core.formats.openflight import read_scene, write_scene
from drm_lights.core.scene import Material, Mesh, Node, Scene
from drm_lights.core.shading import Rig
from support.lights import at_angles
from support.openflight import is_in_sector, is_lit, numbers, osg_lamps, osgconv
from support.signals import papi, ship

RED, GREEN = {"color": (1, 0, 0)}, {"color": (0, 1, 0)}


def lamps_of(path, *lights):
    write_scene(Scene(drm.LightDocument.of(lights)), path)
    return osg_lamps(path)


def colors_seen(lamps, eye):
    return [tuple(lamp.color * lamp.intensity) for lamp in lamps if is_in_sector(lamp, eye)]


def lobe(width, height):
    return drm.Lobe(horizontal_width=width, vertical_width=height)


def test_a_papi_shows_one_more_white_at_each_of_its_angles(path):
    lamps = lamps_of(path, *papi())
    for angle, whites in (
        (1, 0),
        (2.45, 0),
        (2.55, 1),
        (2.78, 1),
        (3, 2),
        (3.22, 3),
        (3.45, 3),
        (3.55, 4),
        (12, 4),
    ):
        for aside in (0, 400):
            seen = colors_seen(lamps, np.array([aside, -4000, 4000 * np.tan(np.radians(angle))]))
            assert sorted(seen) == [(1, 0, 0)] * (4 - whites) + [(1, 1, 1)] * whites
    for eye in ((0, 4000, 200), (1000, -4000, 200), (0, -4000, 1200)):
        assert not colors_seen(lamps, np.array(eye))


@pytest.mark.parametrize("up", [(0, 0, 1), (1, 0.3, 0.4), (0, 0, -1)])
def test_a_split_light_changes_color_at_its_plane_however_it_is_rolled(path, up):
    light = drm.BlendDirectional(
        direction=(1, 2, 0.5), vertical_axis=up, lobe=lobe(30, 20), secondary=RED,
        upper_plane_angular_offset=3, lower_plane_angular_offset=3,
    )  # fmt: skip
    lamps, rig = lamps_of(path, light), Rig(light)
    forward, up = rig.lamps["forward"][0], rig.lamps["up"][0]
    for across in (0, 14, -14, 16):
        for angle in (-10.1, -9.9, 2.98, 3.02, 9.9, 10.1):
            eye = at_angles(across, angle, 1000) @ np.array([np.cross(forward, up), forward, up])
            assert_allclose(
                np.sum([(0, 0, 0), *colors_seen(lamps, eye)], axis=0), rig.toward(eye)[0]
            )


def test_a_wide_blend_passes_through_mixed_colors(path):
    planes = {"upper_plane_angular_offset": 4, "lower_plane_angular_offset": -4}
    lamps = lamps_of(path, drm.BlendDirectional(direction=(0, 1, 0), secondary=RED, **planes))
    greens = [colors_seen(lamps, at_angles(0, angle)) for angle in np.arange(-4.5, 5)]
    shown = np.array(greens)[:, 0, 1]
    assert {len(colors) for colors in greens} == {1}
    assert_allclose(shown**2.2, [0, *np.arange(0.5, 8) / 8, 1], atol=0.012)


def test_sectors_wider_than_a_half_circle_are_seen_on_every_bearing(path):
    lamps, rig = lamps_of(path, *ship()), Rig(ship())
    for bearing in np.radians(np.arange(0.7, 360, 2.5)):
        eye = 3000 * np.array([np.sin(bearing), np.cos(bearing), 0.02])
        assert len(colors_seen(lamps, eye)) == rig.toward(eye).any(axis=1).sum()


@pytest.mark.parametrize("widths", [(180, 180), (60, 40)])
@pytest.mark.parametrize("behaviors", [(), (drm.Flashing(),)])
def test_the_secondary_color_shows_outside_the_lobe(path, widths, behaviors):
    light = drm.PyramidDirectional(
        direction=(1, 1, 0), lobe=lobe(*widths), primary=GREEN, secondary=RED,
        use_full_intensity=True, behaviors=behaviors,
    )  # fmt: skip
    lamps, rig = lamps_of(path, light), Rig(light)
    for eye in np.random.default_rng(0).normal(size=(150, 3)):
        assert set(colors_seen(lamps, eye)) == {tuple(rig.toward(eye)[0])}
    for lamp in lamps if behaviors else ():
        assert_allclose(lamp.pulses[0, 1:4], lamp.color)


def test_a_string_is_one_node_however_long(path):
    offsets = np.arange(20_000)[:, None] * (1, 0, 0)
    light = drm.ConeDirectional(
        location=(0, 5, 1), direction=(0, 1, 0), lobe=lobe(40, 10), light_diameter=0.3,
        primary={"color": (0.5, 0, 1), "intensity_level": 0.8}, string={"offsets": offsets},
    )  # fmt: skip
    lamps = lamps_of(path, light)
    assert path.with_name("osg.osgt").read_text().count("LightPointNode") == 1
    assert_allclose([lamp.position for lamp in lamps], offsets + np.array([0, 5, 1]))
    last = lamps[-1]
    assert_allclose(last.color, (188 / 255, 0, 1), atol=1e-5)
    assert_allclose(
        (*np.degrees(last.angles), last.intensity, last.radius), (40, 10, 0, 0.8, 0.15), atol=1e-3
    )
    assert read_scene(path).lights.lights == (light,)


def test_group_flashes_and_phases_keep_their_timing(path):
    flashes = [drm.Flashing(period=5, delay=delay, duration=0.5) for delay in (1, 2, 5.75)]
    string = {"offsets": [(0, 0, 0), (1, 0, 0), (2, 0, 0)], "phases": [0, 0.25, 3]}
    lights = [
        drm.Omni(behaviors=flashes, string=string),
        drm.Omni(behaviors=[drm.Strobing(period=2)]),
    ]
    lamps, rig = lamps_of(path, *lights), Rig(lights)
    for time in np.arange(10.01, 20, 0.125):
        assert [is_lit(lamp, time) for lamp in lamps] == list(rig.at(time).lamps["on"])


def test_a_light_that_is_off_is_switched_off(path):
    lamps_of(path, drm.Omni(active_light_value=False))
    values = path.with_name("osg.osgt").read_text().partition("osgSim::MultiSwitch")[2]
    assert "ActiveSwitchSet 1" not in values and "LightPointNode" in values


def test_a_spot_has_its_half_angle_direction_and_attenuation(path):
    spot = drm.Spot(
        location=(1, 2, 3), direction=(0.6, 0, -0.8), lobe=lobe(40, 40), intensity=2,
        diffuse_color=(1, 0.5, 0), linear_attenuation_factor=0.1,
    )  # fmt: skip
    write_scene(Scene(drm.LightDocument.of(spot)), path)
    text = osgconv(path).read_text().partition("osg::Light {")[2]
    expected = {"Position": (1, 2, 3, 1), "Direction": (0.6, 0, -0.8), "Diffuse": (2, 1, 0, 1)}
    for name, values in (expected | {"SpotCutoff": 20, "LinearAttenuation": 0.1}).items():
        assert_allclose(numbers(text, name), values, atol=1e-5)


def test_a_bake_is_unlit_vertex_colors_with_its_texture(path):
    image = path.with_name("tar.tga")
    image.write_bytes(bytes([0, 0, 2, *[0] * 9, 1, 0, 1, 0, 24, 0, 9, 9, 9, *[0] * 26]))
    mesh = Mesh(
        np.eye(3), np.int32([3]), np.int32([0, 1, 2]), uvs=np.float32([[0, 0], [1, 0], [0, 1]]),
        colors=np.float32([[0.5, 0, 1, 1]] * 3), is_baked=True, materials=[Material(texture=image)],
    )  # fmt: skip
    notes = write_scene(Scene(nodes=[Node("One", mesh=mesh), Node("Two", mesh=mesh)]), path)
    text = osgconv(path).read_text()
    assert text.count(f"{188 / 255:.6} 0 1 1") == 3
    assert "GL_LIGHTING OFF" in text and "tar.tga" in text and "TexCoordArrayList" in text
    assert '"One"' in text and '"Two"' in text
    assert notes == ["Vertex colors are sRGB bytes"]


def test_lights_come_back_from_a_file_that_openscenegraph_saved(path):
    lights = (
        *papi(),
        drm.Omni(name="Beacon", location=(1, 2, 3), candela_value=10_000, primary=RED),
    )
    write_scene(Scene(drm.LightDocument.of(lights)), path)
    after = read_scene(osgconv(path, ".flt")).lights
    for eye in ((0, -4000, 100), (0, -4000, 209), (0, -4000, 400)):
        assert_allclose(Rig(after).toward(eye).sum(axis=0), Rig(lights).toward(eye).sum(axis=0))
    assert after.lights[-1].candela_value == 10_000
