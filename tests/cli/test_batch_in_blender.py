"""A batch under `blender --command`, where the workers must be the Blender program too."""

import json

from support.batches import files_in, level_in, save_sun, statuses


def test_the_blender_program_runs_a_batch(blender, scene, tmp_path):
    tiles, report = tmp_path / "tiles", tmp_path / "report.json"
    tiles.mkdir()
    for name in "ac":
        (tiles / f"{name}.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 0 -1\nf 1 2 3\n")
    (tiles / "b.blend").write_text("not a scene")
    command = ["bake", tiles, "-o", tmp_path / "out", "--report", report, "--resume", "--jobs", 2]
    command += ["--lights", save_sun(tmp_path / "sun.json")]

    result = blender.command(*command)
    assert result.returncode == 1, result.stderr
    assert "2 baked, 1 failed" in result.stdout, result.stderr
    assert "b.blend" in json.loads(report.read_text())["files"][1]["error"]
    assert files_in(tmp_path / "out") == ["a.blend", "c.blend"]
    assert level_in(tmp_path / "out/c.blend") == 0.5

    (tiles / "b.blend").unlink()
    assert blender.command(*command).returncode == 0
    assert statuses(report) == ["up_to_date"] * 2
