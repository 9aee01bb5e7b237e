import contextlib

import numpy as np
import pytest

import drm_lights as drm
from drm_lights.core.errors import InputError
from drm_lights.core.formats.openflight import read_scene, write_scene
from drm_lights.core.scene import Mesh, Node, Scene
from support.lights import random_lights
from support.openflight import (
    database,
    definition,
    external,
    face,
    group,
    instance,
    light_point,
    record,
    shift,
    vertex,
)


def refused(path, words):
    with pytest.raises(InputError, match=f"scene.flt: .*{words}"):
        read_scene(path)


def nested(depth, inner):
    for _ in range(depth):
        inner = group("g", inner)
    return inner


def test_a_file_is_refused_wherever_it_is_cut(path):
    data = database(path, definition(1, face(0, 1, 2)), group("g", instance(1))).read_bytes()
    for size in range(2, len(data)):
        path.write_bytes(data[:size])
        refused(path, "cut")


@pytest.mark.parametrize(
    ("nodes", "words"),
    [
        ([definition(1, instance(2)), definition(2, instance(1)), instance(1)], "contains itself"),
        ([instance(3)], "instance 3 is not defined"),
        ([external("scene.flt")], "refers to itself"),
        ([nested(3000, b"")], "deeper than the limit"),
        (
            [
                *(definition(n, nested(50, instance(n + 1))) for n in range(9)),
                definition(9),
                instance(0),
            ],
            "deeper than",
        ),
        (
            [*(definition(n, instance(n + 1) * 2) for n in range(60)), definition(60), instance(0)],
            "limit of 1,000,000 nodes",
        ),
        (
            [light_point(*[0] * 9000, after=shift(1) + record(60, 8, (4, "h", 9000)))],
            "limit of 10,000,000 lamps",
        ),
        (
            [definition(1, light_point(0) * 1000), *[instance(1)] * 501],
            "limit of 500,000 lights",
        ),
        ([face(0, 1, 4)], "no vertex starts at offset 232"),
        ([record(130, 28)], "appearance palette has no entry 0"),
        ([group("g", after=shift(np.nan))], '"g".*transform'),
        ([record(11, 4) * 2, group("g"), record(10, 4) * 2], "a pop has no push"),
        ([b"\0\2\0\2"], "cannot be 2 bytes long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_hierarchies(path, nodes, words):
    refused(database(path, *nodes), words)


def test_references_that_double_or_circle(path):
    for number in range(40):
        database(path.with_name(f"{number}.flt"), external(f"{number + 1}.flt", 0) * 2)
    refused(database(path, external("0.flt")), "limit of 1,000,000 nodes")
    database(path.with_name("40.flt"), external("38.flt"))
    refused(path, "40.flt: 38.flt: the file refers to itself")


def test_other_files(path):
    refused(path, "No such file")
    refused(database(path, revision=13), "revision 13")
    refused(
        database(path, face(0, 1, 2), vertices=[vertex((np.inf, 0, n)) for n in range(3)]), "vertex"
    )
    path.write_text("solid cube")
    refused(path, "not an OpenFlight file")
    with path.open("wb") as file:
        file.truncate(3 << 30)
    refused(path, "larger than the limit")


def test_a_refused_export_keeps_the_old_file(path):
    path.write_text("old")
    nodes = [Node(str(n), str(n - 1) if n else None) for n in range(300)]
    with pytest.raises(InputError, match="deeper than the limit"):
        write_scene(Scene(nodes=nodes), path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]
    write_scene(Scene(drm.LightDocument.of(drm.Omni()), nodes[:192], {0: "191"}), path)
    assert len(read_scene(path).nodes) == 192


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("source", ["ours", "probe.flt", "osg_written.flt"])
def test_damaged_files_are_read_or_refused(path, samples, source):
    if source == "ours":
        mesh = Mesh(np.eye(3), np.int32([3]), np.int32([0, 1, 2]))
        lights = drm.LightDocument.of(
            [light.replace(behaviors=[drm.Flashing()]) for light in random_lights(0, 1)[2:6]]
        )
        write_scene(
            Scene(lights, [Node(n, None, np.diag([2, 2, 2, 1]), mesh) for n in "AB"], {0: "A"}),
            path,
        )
    data = np.fromfile(path if source == "ours" else samples / "flt/synthetic" / source, np.uint8)
    places, rng = np.flatnonzero((data != 0) & (data != 255)), np.random.default_rng(0)
    for _ in range(400):
        damaged = data.copy()
        for place in (rng.choice(places, 3) + rng.integers(-2, 2, 3)).clip(0, len(data) - 2):
            damaged[place : place + rng.integers(1, 3)] = rng.choice(
                [0, 127, 255, rng.integers(132)]
            )
        damaged.tofile(path)
        with contextlib.suppress(InputError):
            write_scene(read_scene(path), path)
