"""`drm-lights plot`"""

import argparse
from collections import defaultdict
from pathlib import Path

from ..core.errors import InputError, located, unknown
from ..core.files import write_text
from ..core.inspection.scope import name_of
from ..core.wording import listed
from .arguments import add_output, number
from .blender import load_lights

MOST_PATTERNS = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lights", type=Path, metavar="LIGHTS", help="a light document or a scene")
    add_output(parser, "the SVG file to write")
    parser.add_argument(
        "--light",
        dest="names",
        action="append",
        metavar="NAME",
        help="plot only this light; may be repeated (default: every distinct pattern)",
    )
    parser.add_argument(
        "--distance",
        type=number,
        metavar="METERS",
        help="how far from the light to sample (default: 1, or less for a short reach)",
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.output.suffix.lower() != ".svg":
        arguments.usage_error(f"the output must end in .svg, unlike {arguments.output}")
    if arguments.distance is not None and arguments.distance <= 0:
        arguments.usage_error("--distance must be above 0")
    document = load_lights(arguments.lights)

    from ..core.inspection.pattern import sample_pattern
    from ..core.inspection.plot import to_svg
    from ..core.shapes.poses import unplaced

    with located(arguments.lights):
        lights = document.resolved()
        names = [name_of(lights, index) for index in range(len(lights))]
        for name in arguments.names or ():
            if name not in names:
                raise unknown("light", name, names)
        alike = defaultdict(list)
        for name, light in zip(names, lights, strict=True):
            if arguments.names is None or name in arguments.names:
                alike[unplaced(light)].append(name)
        if not alike:
            raise InputError("there are no lights to plot")
        if len(alike) > MOST_PATTERNS:
            raise InputError(
                f"{len(alike):,} patterns are over the limit of {MOST_PATTERNS}; choose by --light"
            )
    rows = [
        (f"{listed(names, 3)} ({light.LABEL})", sample_pattern(light, arguments.distance))
        for light, names in alike.items()
    ]
    write_text(arguments.output, to_svg(rows))
    print(f"Wrote {arguments.output}")
    return 0
