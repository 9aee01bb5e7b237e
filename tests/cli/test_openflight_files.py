import bpy
import numpy as np

import drm_lights as drm
from drm_lights.core.formats.openflight import read_scene
from support.scenes import add_grid, add_light


def test_bake_writes_the_light_as_unlit_vertex_colors(scene, run, tmp_path):
    add_grid()
    add_light(drm.Infinite(name="Moon", intensity=0.5))
    bpy.ops.wm.save_as_mainfile(filepath=str(source := tmp_path / "field.blend"))
    status, output, messages = run("bake", source, "-o", path := tmp_path / "field.flt")
    assert status == 0 and "sRGB" in output + messages
    assert bytes([255, 188, 188, 188]) in path.read_bytes()
    baked = read_scene(path)
    assert [light.name for light in baked.lights] == ["Moon"] and baked.nodes[0].mesh.is_baked
    np.testing.assert_allclose(baked.nodes[0].mesh.colors[:, :3], 0.5, atol=0.004)


def test_blender_imports_every_sample(scene, samples):
    for path in (samples / "flt").rglob("*.*"):
        bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes])
        assert bpy.ops.drm_lights.import_lights(filepath=str(path)) == {"FINISHED"}
        meshes = [obj.data for obj in bpy.data.objects if obj.type == "MESH"]
        expected = sum(len(n.mesh.face_sizes) for n in read_scene(path).nodes if n.mesh)
        assert sum(len(mesh.polygons) for mesh in meshes) == expected
