"""`drm-lights convert`"""

import argparse
from pathlib import Path

from ..core.formats.document import write_lights
from ..core.formats.kinds import kind_of
from .arguments import add_output, protect_inputs
from .blender import blender, load_lights
from .console import warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="IN", help="a light document or a scene")
    add_output(parser, "the file to write, in the format of its extension")


def run(arguments: argparse.Namespace) -> int:
    source, output = arguments.input, arguments.output
    protect_inputs(arguments, output, source)
    if kind_of(output, writing=True).needs_blender:
        with blender():
            from ..addon.exchange.files import open_scene, save_scene

            warn(source, open_scene(source))
            warn(output, save_scene(output))
    else:
        write_lights(load_lights(source), output)
    print(f"Wrote {output}")
    return 0
