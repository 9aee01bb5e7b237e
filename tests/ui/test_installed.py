import bpy

from support.scenes import colors


def test_a_light_is_added_and_baked_in_a_window(window):
    assert "SCENARIO PASSED" in window("first_bake")


def test_the_blender_program_runs_our_commands(blender, scene, tmp_path):
    (tmp_path / "floor.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 0 -1\nf 1 2 3\n")
    (tmp_path / "sun.json").write_text(
        '{"format": "drm-lights", "version": 1, "lights": [{"class": "infinite", "intensity": 2}]}'
    )
    output = tmp_path / "out.blend"
    result = blender.command(
        "bake", tmp_path / "floor.obj", "--lights", tmp_path / "sun.json", "-o", output
    )
    assert result.returncode == 0, result.stderr
    bpy.ops.wm.open_mainfile(filepath=str(output))
    assert colors(bpy.data.objects["floor"]).round(5).tolist() == [[2, 2, 2]] * 3
    assert blender.command("check", tmp_path / "absent.json").returncode == 1
    assert blender.command("bake").returncode == 2
