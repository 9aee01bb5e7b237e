"""Public files in the formats that the core reads arrive in Blender as the core read them."""

import bpy
import numpy as np
import pytest

from drm_lights import InputError
from drm_lights.addon.exchange.files import open_scene
from drm_lights.addon.scene import arrays
from drm_lights.core.formats.kinds import KINDS, read_scene
from support.scenes import scene_lights


def extent(meshes):
    """The corners of the box around pairs of a matrix and positions."""
    points = [positions @ matrix[:3, :3].T + matrix[:3, 3] for matrix, positions in meshes]
    points = np.concatenate([np.zeros((1, 3)), *points])
    return np.array([points.min(axis=0), points.max(axis=0)])


def lamp_places(lights):
    places = np.concatenate([np.zeros((1, 3)), *(light.lamps()[0] for light in lights)])
    return np.sort(places, axis=0)


@pytest.mark.parametrize("name", ["x3d", "flt"])
def test_lights_and_geometry_stand_where_the_file_has_them(scene, samples, name):
    suffixes = next(kind.suffixes for kind in KINDS if kind.name == name)
    paths = [path for path in (samples / name).rglob("*") if path.name.lower().endswith(suffixes)]
    assert paths
    for path in paths:
        try:
            content = read_scene(path)
        except InputError as error:
            assert "VRML 1.0" in str(error)
            continue
        open_scene(path)
        np.testing.assert_allclose(
            lamp_places(scene_lights()), lamp_places(content.lights), 1e-5, 1e-3, err_msg=path.name
        )
        objects = [obj for obj in bpy.data.objects if obj.type == "MESH" and obj.data.polygons]
        ours = extent((np.array(obj.matrix_world), arrays.positions(obj.data)) for obj in objects)
        nodes = [node for node in content.nodes if node.mesh and len(node.mesh.face_sizes)]
        theirs = extent((node.world_from_local, node.mesh.positions) for node in nodes)
        np.testing.assert_allclose(ours, theirs, 1e-4, 1e-3, err_msg=path.name)


def test_an_airport_is_picked_by_its_code(scene, samples, tmp_path, run):
    both = tmp_path / "apt.dat"
    first, second = ((samples / "apt" / name).read_bytes() for name in ("OMDB.dat", "VCBI.dat"))
    both.write_bytes(first.rstrip().removesuffix(b"99") + second.split(b"\n", 2)[2])
    expected = lamp_places(read_scene(samples / "apt" / "VCBI.dat").lights)
    bpy.ops.drm_lights.import_lights(filepath=str(both), airport="VCBI")
    np.testing.assert_allclose(lamp_places(scene_lights()), expected, atol=0.01)
    assert run("convert", both, "--airport", "VCBI", "-o", tmp_path / "a.glb")[0] == 0
    open_scene(tmp_path / "a.glb")
    np.testing.assert_allclose(lamp_places(scene_lights()), expected, atol=0.01)
