"""`drm-lights convert`"""

import argparse
from pathlib import Path

from ..core.formats.companions import protect
from ..core.formats.kinds import kind_of, read_scene, write_scene
from ..core.opened_files import opened_files
from .arguments import add_output, add_unlit, protect_inputs
from .blender import blender
from .console import warn
from .notes import show_notes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="IN", help="a light document or a scene")
    add_output(parser, "the file to write, in the format of its extension", in_place=True)
    parser.add_argument(
        "--airport", default="", metavar="CODE", help="which airport of an apt.dat file to read"
    )
    add_unlit(parser)


def run(arguments: argparse.Namespace) -> int:
    source, output = arguments.input, arguments.output
    protect_inputs(arguments, output, source)
    written, read = kind_of(output, writing=True), kind_of(source)
    if arguments.airport and read.name != "apt":
        arguments.usage_error("--airport is for an apt.dat file")
    if arguments.unlit and written.name != "gltf":
        arguments.usage_error("--unlit is for glTF")
    if read.needs_blender or not written.module:
        with blender():
            from ..addon.exchange.dependencies import files_read
            from ..addon.exchange.files import open_scene, save_scene

            with files_read(source) as used:
                warn(source, open_scene(source, arguments.airport))
            protect(used, source, output)
            show_notes(output, save_scene(output, arguments.unlit))
    else:
        with opened_files() as used:
            scene = read_scene(source, arguments.airport)
        protect(used, source, output)
        warn(source, scene.notes)
        show_notes(output, write_scene(scene, output))
    print(f"Wrote {output}")
    return 0
