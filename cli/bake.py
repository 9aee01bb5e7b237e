"""`drm-lights bake`"""

import argparse
from pathlib import Path

from ..core.baking.options import SWITCHES, BakeOptions
from ..core.errors import InputError
from ..core.formats.kinds import kind_of
from .arguments import add_fields, add_output, add_variables, given_fields, protect_inputs
from .blender import blender, load_lights
from .console import warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scene", type=Path, metavar="SCENE", help="the scene to bake")
    add_output(parser, "the file to write, in the format of its extension")
    parser.add_argument(
        "--lights", type=Path, metavar="FILE", help="lights to add to the scene's own"
    )
    add_variables(parser)
    add_fields(parser, BakeOptions, skip=set(SWITCHES.values()))


def run(arguments: argparse.Namespace) -> int:
    scene, output = arguments.scene, arguments.output
    protect_inputs(arguments, output, scene, arguments.lights)
    kind_of(output, writing=True)
    given = given_fields(arguments, BakeOptions)
    try:
        options = BakeOptions(**given, use_eye="eye" in given, use_frame="frame" in given)
    except InputError as error:
        arguments.usage_error(str(error))
    lights = arguments.lights and load_lights(arguments.lights)
    with blender():
        from ..addon.exchange.baking import bake_file

        report = bake_file(scene, output, options, lights, dict(arguments.variables))
    warn(scene, report.problems())
    print(*report.changes(), report.summary(), f"Wrote {output}", sep="\n")
    return 0
