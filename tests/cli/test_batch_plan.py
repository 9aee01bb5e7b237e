"""Which files a batch reads, and where it writes them."""

from pathlib import Path

import pytest

from drm_lights import InputError
from drm_lights.cli.batch import plan
from drm_lights.cli.batch.pool import share_threads


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def touch(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(name)


def planned(*inputs, output="out", suffix=None, lights=None):
    scenes = plan.find_scenes([Path(name) for name in inputs], Path(output), lights)
    tasks = plan.tasks_into_folder(scenes, Path(output), suffix, {})
    return {task.source.as_posix(): task.output.as_posix() for task in tasks}


def test_a_folder_is_mirrored_without_what_is_not_a_scene():
    touch("t/a.blend", "t/n/B.BLEND", "t/a.blend1", "t/a.png", "t/lights.json", "t/rig.blend")
    touch("t/._a.blend", "t/.partial-1.blend", "t/.git/c.blend")
    assert planned("t", lights=Path("t/rig.blend")) == {
        "t/a.blend": "out/a.blend",
        "t/n/B.BLEND": "out/n/B.BLEND",
    }


def test_patterns_are_expanded_and_no_file_is_taken_twice():
    touch("t/1/a.blend", "t/2/a.blend", "t/2/b.blend", "t/2/a.png")
    assert planned("t/**/a.*", "t/2/../1/a.blend") == {
        "t/1/a.blend": "out/1/a.blend",
        "t/2/a.blend": "out/2/a.blend",
    }


def test_a_quoted_pattern_may_start_at_home_or_in_a_folder_with_brackets(tmp_path, monkeypatch):
    touch("tiles [old]/n/a.blend")
    monkeypatch.setenv("HOME", str(tmp_path)), monkeypatch.setenv("USERPROFILE", str(tmp_path))
    for pattern in ("tiles [old]/**/*.blend", "~/tiles [old]/*/a.*"):
        assert list(planned(pattern).values()) == ["out/n/a.blend"]


def test_what_a_shell_makes_of_a_pattern_gives_the_same():
    touch("t/a.blend", "t/rig.blend", "t/textures/a.png")
    rig = Path("t/rig.blend")
    expanded = planned("t/a.blend", "t/rig.blend", "t/textures", lights=rig)
    assert expanded == planned("t/*", lights=rig) == {"t/a.blend": "out/a.blend"}


def test_a_format_is_kept_if_it_can_be_written():
    touch("t/a.glb", "t/b.fbx", "t/c.wrl.gz", "t/list.csv", "t/d.dat")
    assert list(planned("t").values()) == ["out/a.glb", "out/b.blend", "out/c.wrl.gz"]
    assert list(planned("t", suffix=".flt").values()) == ["out/a.flt", "out/b.flt", "out/c.flt"]


def test_a_name_with_brackets_is_no_pattern():
    touch("t [old]/a[1].blend")
    assert planned("t [old]") == planned("t [old]/a[1].blend")
    assert list(planned("t [old]").values()) == ["out/a[1].blend"]


def test_same_names_from_different_folders_stay_apart():
    touch("east/tile.blend", "west/tile.blend")
    wanted = ["out/east/tile.blend", "out/west/tile.blend"]
    assert list(planned("east/tile.blend", "west/tile.blend").values()) == wanted
    assert list(planned("east", "west").values()) == wanted


def test_same_names_in_different_formats_stay_apart():
    touch("t/a.blend", "t/A.obj", "t/a.ply", "t/b.ply")
    assert sorted(planned("t", suffix=".blend").values()) == [
        "out/A.obj.blend",
        "out/a.blend",
        "out/a.ply.blend",
        "out/b.blend",
    ]


@pytest.mark.parametrize("given", ["t", "t/*", "t/**/*.blend"])
def test_an_output_folder_inside_the_input_is_not_read(given):
    touch("t/a.blend", "t/baked/a.blend")
    assert planned(given, output="t/baked") == {"t/a.blend": "t/baked/a.blend"}


@pytest.mark.parametrize("given", ["t", "t/*.blend"])
def test_finding_nothing_is_an_error(given):
    touch("t/notes.txt")
    with pytest.raises(InputError, match="no scenes found"):
        planned(given)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("t -o t", "add --in-place"),
        ("t -o link", "add --in-place"),
        ("t/a.blend -o t/a.blend", "add --in-place"),
        ("t/a.blend -o t/b.blend --lights t/b.blend --in-place", "is an input"),
        ("t/a.blend t/n/a.blend -o t/n --in-place", "is an input"),
        ("t -o out --lights l.json --report l.json --in-place", "the report l.json is also"),
        ("t -o out --report out/a.blend", "is also an input or an output"),
        ("t -o all.blend", "3 scenes need a folder"),
        ("t/a.blend -o a.json", "cannot write a bake in this format"),
        ("t/a.blend -o a.xyz", "cannot write a bake in this format"),
        ("t -o out --format json", "invalid choice"),
        ("t -o out --jobs 0", "whole number from 1"),
        ("t -o out --frame 3 --time 1", "either --frame or --time"),
        ("t -o out --time nan", "--time"),
    ],
)
def test_wrong_usage_changes_nothing(run, arguments, message):
    names = ["l.json", "t/a.blend", "t/b.blend", "t/n/a.blend"]
    touch(*names)
    Path("link").symlink_to("t")
    status, output, messages = run("bake", *arguments.split())
    assert (status, output) == (2, "")
    assert message in messages
    assert [Path(name).read_text() for name in names] == names
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("threads", "jobs", "files", "wanted"),
    [(4, None, 100, (4, 1)), (64, None, 100, (8, 8)), (16, None, 2, (2, 8)), (2, 5, 9, (5, 1))],
)
def test_threads_are_shared_among_jobs(threads, jobs, files, wanted):
    assert share_threads(threads, jobs, files) == wanted
