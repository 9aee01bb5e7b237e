"""`drm-lights observe`"""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import InputError, located
from ..core.formats.kinds import kind_of
from ..core.observing import Viewing, observe, paths, read_expectations, verify
from ..core.observing.reports import WRITERS, Report, write_report, writer_for
from .arguments import (
    POINT,
    add_fields,
    add_variables,
    as_wrong_usage,
    given_fields,
    number,
    protect_inputs,
)
from .blender import blender, load_lights
from .console import log, warn

if TYPE_CHECKING:
    from ..core.rays import Casters

_SHAPE = {
    "center": "what the eye looks at (default: the middle of the lamps)",
    "heading": "of the approach, clockwise from +Y (default: 0)",
    "distance": "from the center, in meters (default: 1000 for elevations, 1852 for bearings)",
    "height": "of a circle above the center, in meters (default: 0)",
    "start": "the first distance or angle (default: 8000 m, or 0 degrees)",
    "end": "the last distance or angle (default: 300 m, 10 degrees, or 360 degrees)",
    "at": "one distance or angle, in place of --start and --end",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="LIGHTS", help="a light document or a scene")
    parser.add_argument(
        "--expect", type=Path, metavar="FILE", help="check these expectations; exit 1 if one fails"
    )
    add_variables(parser)

    path = parser.add_argument_group("where the eye is").add_mutually_exclusive_group()
    path.add_argument("--eye", help="at one place", **POINT)
    path.add_argument(
        "--glide-path", type=number, metavar="SLOPE", help="descending toward the center"
    )
    path.add_argument("--elevations", action="store_true", help="climbing at one distance")
    path.add_argument(
        "--bearings", action="store_true", help="circling, by bearing toward the center"
    )
    path.add_argument("--curve", metavar="OBJECT", help="along a curve of the scene")

    shape = parser.add_argument_group("the shape of a glide path, elevations or bearings")
    for name, description in _SHAPE.items():
        syntax = POINT if name == "center" else {"type": number, "metavar": "N"}
        shape.add_argument(f"--{name}", help=description, **syntax)

    viewing: Any = parser.add_argument_group("conditions along that path")
    viewing.add_argument(
        "--only",
        action="append",
        metavar="NAME",
        help="a name with * and ? as wildcards, and [3] or [1..10] for lamps; may be repeated",
    )
    add_fields(viewing, Viewing, skip={"only", "variables"})

    terrain = parser.add_argument_group("terrain").add_mutually_exclusive_group()
    terrain.add_argument(
        "--scene", type=Path, help="the scene that can hide lamps (default: LIGHTS, if a scene)"
    )
    terrain.add_argument("--no-terrain", action="store_true", help="let nothing hide a lamp")

    output = parser.add_argument_group("output")
    printed = output.add_mutually_exclusive_group()
    for name in ("json", "csv"):
        printed.add_argument(
            f"--{name}",
            dest="printed",
            action="store_const",
            const=f".{name}",
            help=f"print {name.upper()} in place of the table",
        )
    output.add_argument(
        "-o",
        "--output",
        type=Path,
        action="append",
        default=[],
        metavar="OUT",
        help=f"also write a report ({' '.join(WRITERS)}); may be repeated",
    )


def run(arguments: argparse.Namespace) -> int:
    viewing = given_fields(arguments, Viewing) | {"variables": dict(arguments.variables)}
    with as_wrong_usage(arguments):
        path = _path(arguments)
        _check_usage(arguments, path, viewing)
    expectations = read_expectations(arguments.expect) if arguments.expect else ()
    document = load_lights(arguments.file)
    terrain, curve = _scenery(arguments)
    with located(arguments.file):
        document = document.with_variables(viewing["variables"])
        along = path or curve
        observation = observe(document, along, terrain, **viewing) if along else None
    with located(arguments.expect):
        report = Report(arguments.file.name, observation, verify(document, expectations, terrain))
    for output in arguments.output:
        write_report(report, output)
        log.info("Wrote %s", output)
    sys.stdout.writelines(WRITERS[arguments.printed or ".txt"](report))
    return 0 if report.passed else 1


def _path(arguments: argparse.Namespace) -> paths.Path | None:
    values = {name: value for name in _SHAPE if (value := getattr(arguments, name)) is not None}
    kind: type[paths.Path] | None = None
    if arguments.eye:
        kind, values["location"] = paths.Eye, arguments.eye
    elif arguments.glide_path is not None:
        kind, values["slope"] = paths.GlidePath, arguments.glide_path
    elif arguments.elevations or arguments.bearings:
        kind = paths.Elevations if arguments.elevations else paths.Bearings
    for name in values:
        if kind is None or name not in kind.FIELDS:
            takers = [key for key, path in paths.PATH_CLASSES.items() if name in path.FIELDS]
            raise InputError(f"--{name} needs --{' or --'.join(takers).replace('_', '-')}")
    return None if kind is None else kind(**values)


def _check_usage(
    arguments: argparse.Namespace, path: paths.Path | None, viewing: dict[str, Any]
) -> None:
    if not (path or arguments.curve):
        if not arguments.expect:
            raise InputError(
                "give --eye, --glide-path, --elevations, --bearings, --curve or --expect"
            )
        if viewing.keys() != {"variables"}:
            raise InputError("each expectation states its own lights, time, visibility and steps")
    if arguments.curve and not (arguments.scene or kind_of(arguments.file).needs_blender):
        raise InputError("--curve needs a scene: give it as LIGHTS, or with --scene")
    for output in arguments.output:
        writer_for(output)
        protect_inputs(arguments, output, arguments.file, arguments.scene, arguments.expect)


def _scenery(arguments: argparse.Namespace) -> tuple["Casters | None", paths.Polyline | None]:
    """The terrain and the curve. A scene that holds the lights is open already."""
    if not (arguments.scene or kind_of(arguments.file).needs_blender):
        return None, None
    with blender():
        import bpy

        from ..addon.exchange.files import open_scene
        from ..addon.observer.scenery import curve_named, terrain_of

        if arguments.scene:
            warn(arguments.scene, open_scene(arguments.scene))
        with located(arguments.scene or arguments.file):
            curve = curve_named(bpy.context, arguments.curve) if arguments.curve else None
            return None if arguments.no_terrain else terrain_of(bpy.context), curve
