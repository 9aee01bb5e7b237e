"""How long observing takes, from four lamps to 100,000."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from timing import machine, seconds

import drm_lights as drm
from drm_lights.core.observing import Bearings, Expectation, Eye, GlidePath, observe, verify
from drm_lights.core.observing.reports import WRITERS, Report, write_report
from drm_lights.core.rays import Casters


def field_of_lamps(count: int) -> drm.Light:
    """Two-color beams that point every way, over 2 km."""
    rng = np.random.default_rng(0)
    return drm.ConeDirectional(
        secondary=drm.InlineColor(color=(1, 0, 0)),
        string=drm.LightString(
            offsets=rng.uniform((-1000, -1000, 6), (1000, 1000, 8), (count, 3)),
            directions=rng.normal(size=(count, 3)) * (1, 1, 0.05),
        ),
    )


def hills(side: int) -> Casters:
    x, y = np.meshgrid(*[np.linspace(-2000, 2000, side + 1)] * 2)
    vertices = np.stack([x, y, 8 * np.sin(x / 90) * np.sin(y / 70)], axis=-1).reshape(-1, 3)
    corners = (
        np.arange(len(vertices), dtype=np.int32).reshape(side + 1, -1)[:-1, :-1].reshape(-1, 1)
    )
    halves = np.array([0, 1, side + 2, 0, side + 2, side + 1], np.int32)
    return Casters(vertices, (corners + halves).reshape(-1, 3))


def main() -> None:
    cases = [(100_000, Eye(location=(0, -3000, 150)), None)]
    cases += [(count, Bearings(), None) for count in (4, 1000, 10_000, 100_000)]
    cases += [(1000, GlidePath(), hills(500))]
    observe(field_of_lamps(1), Bearings(), cases[-1][2])
    print(f"{machine()}\n\n| Job | Seconds |\n|---|---:|")
    for count, path, terrain in cases:
        work = partial(observe, field_of_lamps(count), path, terrain)
        taken = seconds(work, runs=1 if count > 1000 else 3)
        job = f"{count:,} lamps, {path.LABEL.lower()}" + ", 500,000 triangles" * bool(terrain)
        print(f"| {job} | {taken:.3f} |")
    for count in (1000, 10_000):
        lights = [drm.Omni(name=f"Buoy {number}") for number in range(count)]
        expected = [Expectation(only=buoy.name, path=Eye(), each="white") for buoy in lights]
        taken = seconds(partial(verify, lights, expected), runs=1)
        print(f"| An expectation for each of {count:,} lights | {taken:.3f} |")
    report = Report("Benchmark", observe(field_of_lamps(1000), Bearings()))
    with tempfile.TemporaryDirectory() as folder:
        for suffix in WRITERS:
            taken = seconds(partial(write_report, report, Path(folder, f"report{suffix}")), runs=1)
            print(f"| Writing {suffix} for 1,000 lamps | {taken:.3f} |")


if __name__ == "__main__":
    main()
