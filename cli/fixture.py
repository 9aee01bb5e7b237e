"""`drm-lights fixture`"""

import argparse
from pathlib import Path

from ..core.fixtures import FIXTURES
from ..core.formats.kinds import kind_of, write_scene
from ..core.lights import LightDocument
from ..core.observing import write_expectations
from ..core.scene import Scene
from ..core.wording import counted
from .arguments import POINT, add_fields, add_output, as_wrong_usage, given_fields
from .blender import blender
from .notes import show_notes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(title="fixtures", metavar="KIND", required=True)
    for name, fixture in FIXTURES.items():
        summary = fixture.summary
        kind = kinds.add_parser(name.replace("_", "-"), help=summary, description=f"{summary}.")
        kind.set_defaults(fixture=fixture, usage_error=kind.error, points=None, expectations=None)
        add_output(kind, "the file to write, in the format of its extension")
        if fixture.expect:
            kind.add_argument(
                "--expectations",
                type=Path,
                metavar="FILE",
                help="also write what an eye must see of it, for observe --expect",
            )
        add_fields(kind, fixture.parameters, skip={"lines"})
        if "lines" in fixture.parameters.FIELDS:
            kind.add_argument(
                "--point",
                dest="points",
                action="append",
                **POINT,
                help="a point of the line to follow; repeat it (default: 300 m northward)",
            )


def run(arguments: argparse.Namespace) -> int:
    fixture, output = arguments.fixture, arguments.output
    values = given_fields(arguments, fixture.parameters)
    if arguments.points:
        values["lines"] = [arguments.points]
    if arguments.expectations and arguments.expectations.resolve() == output.resolve():
        arguments.usage_error("the lights and the expectations need a file each")
    with as_wrong_usage(arguments):
        lights = LightDocument.of(fixture(**values))
        expected = fixture.expectations(**values) if arguments.expectations else ()
    show_notes(output, _write(lights, output))
    lamps = sum(light.lamp_count for light in lights)
    print(f"Wrote {output}: {counted(len(lights), 'light')}, {counted(lamps, 'lamp')}")
    if arguments.expectations:
        write_expectations(expected, arguments.expectations)
        print(f"Wrote {arguments.expectations}")
    return 0


def _write(lights: LightDocument, output: Path) -> list[str]:
    if kind_of(output, writing=True).module:
        return write_scene(Scene(lights), output)
    with blender():
        import bpy

        from ..addon.exchange.files import save_scene
        from ..addon.scene.writing import add_document

        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        add_document(lights, bpy.context.scene, bpy.context.scene.collection)
        return save_scene(output)
