import subprocess
import sys

import bpy
import pytest

from drm_lights.core.formats.document import write_lights
from drm_lights.core.lights import Flashing, LightDocument, Omni
from support.pictures import brightest, read_picture
from support.scenes import add_box, add_light, add_object

SMALL = ("--size", 64, 48)


@pytest.fixture
def beacon(tmp_path):
    light = Omni(behaviors=[Flashing(period=1, duration=0.4)], control="hour > 18")
    write_lights(LightDocument(lights=[light], variables={"hour": 21}), tmp_path / "beacon.json")
    return tmp_path / "beacon.json"


def test_a_document_renders_without_blender(beacon, tmp_path):
    program = "import sys, drm_lights.cli as c; sys.modules['bpy'] = None; sys.exit(c.main())"
    arguments = ["render", beacon, "-o", tmp_path / "x.png", *SMALL]
    subprocess.run([sys.executable, "-c", program, *map(str, arguments)], check=True)
    pixels = read_picture(tmp_path / "x.png")
    assert pixels.shape == (48, 64, 3)
    assert brightest(pixels) == pytest.approx((32, 24), abs=1)


@pytest.mark.parametrize(
    ("options", "count"), [((), 1), (("--time", 0.5), 0), (("--set", "hour=12"), 0)]
)
@pytest.mark.parametrize("suffix", [".json", ".blend"])
def test_time_and_variables_switch_lights(run, scene, beacon, tmp_path, suffix, options, count):
    bpy.ops.drm_lights.import_lights(filepath=str(beacon))
    bpy.ops.wm.save_as_mainfile(filepath=str(beacon.with_suffix(".blend")))
    status, output, _ = run(
        "render", beacon.with_suffix(suffix), "-o", tmp_path / "x.png", *SMALL, *options
    )
    assert status == 0
    assert f"with {count} light point" in output


def test_a_flight_moves_the_eye(run, beacon, tmp_path):
    flight = ("--eye", -20, -50, 5, "--fly-to", 20, -50, 5, "--look-at", 0, 900, 0, "--fov", 70)
    frames = ("--frames", 1, 3, "--fps", 1)
    assert run("render", beacon, "-o", tmp_path / "f/#.png", *SMALL, *flight, *frames)[0] == 0
    xs = [brightest(read_picture(tmp_path / f"f/{frame}.png"))[0] for frame in (1, 2, 3)]
    assert xs[0] > 45 and xs[1] == pytest.approx(32, abs=1) and xs[2] < 19


def test_a_camera_is_chosen_by_name_and_lights_are_added(run, scene, beacon, tmp_path):
    add_box(location=(0, 0, 5))
    add_light(Omni(location=(0, 0, 7)))
    for name, height in (("Above", 20), ("Below", 3)):
        add_object(name, bpy.data.cameras.new(name), location=(0, 0, height))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    command = ("render", tmp_path / "scene.blend", "-o", tmp_path / "x.png", *SMALL, "--camera")
    assert "with 0 light points" in run(*command, "Below")[1]
    assert "with 1 light point " in run(*command, "Below", "--lights", beacon)[1]
    assert "with 1 light point " in run(*command, "Above", "--lights", beacon)[1]
    status, _, messages = run(*command, "Abov")
    assert status == 1 and 'did you mean "Above"' in messages


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (("-o", "x.jpg"), 2, "must end in .png"),
        (("--fov", 200), 2, "field_of_view: must be"),
        (("--visibility", 0), 2, "must be a number from 1"),
        (("--camera", "A", "--eye", 1, 1, 1), 2, "either --camera"),
        (("--eye", 0, 0, 0), 1, "cannot look at the place where it is"),
        (("--set", "huor=1"), 1, 'did you mean "hour"'),
        (("-o", "beacon.json/x.png"), 1, "beacon.json/x.png: "),
    ],
)
def test_mistakes_are_named(run, beacon, tmp_path, monkeypatch, options, status, message):
    monkeypatch.chdir(tmp_path)
    result = run("render", beacon, "-o", "x.png", *SMALL, *options)
    assert result[0] == status and message in result[2]
    assert list(tmp_path.iterdir()) == [beacon]
