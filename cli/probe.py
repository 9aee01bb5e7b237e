"""`drm-lights probe`"""

import argparse
import sys
from pathlib import Path

import numpy as np

from ..core.baking.options import BakeOptions
from ..core.errors import located
from ..core.formats.points import read_points
from .arguments import add_fields, add_time, add_variables
from .blender import load_lights

_DIGITS = "%.7g"  # all that a float32 holds


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lights", type=Path, metavar="LIGHTS", help="a light document or a scene")
    parser.add_argument(
        "points",
        type=Path,
        metavar="POINTS.csv",
        help="columns x,y,z in meters, and optionally nx,ny,nz",
    )
    add_time(parser)
    add_variables(parser)
    parser.add_argument(
        "--within",
        nargs="+",
        default=[],
        metavar="OBJECT",
        help="the object that the points lie on, after its ancestors, for lights with a scope",
    )
    parser.add_argument("--json", action="store_true", help="write JSON with every term, not CSV")
    add_fields(parser, BakeOptions, skip=BakeOptions.FIELDS.keys() - {"eye", "shininess"})


def run(arguments: argparse.Namespace) -> int:
    document = load_lights(arguments.lights)
    points, normals = read_points(arguments.points)

    from ..core.shading import Rig, illuminate

    with located(arguments.lights):
        rig = Rig(document, arguments.time, dict(arguments.variables))
    shininess = (
        BakeOptions.DEFAULTS["shininess"] if arguments.shininess is None else arguments.shininess
    )
    colors = illuminate(
        rig, points, normals, eye=arguments.eye, shininess=shininess, within=arguments.within
    )
    triple = ", ".join([_DIGITS] * 3)
    if arguments.json:
        row = (
            '  {"position": [%r, %r, %r], '
            + ", ".join(f'"{name}": [{triple}]' for name in colors)
            + "}"
        )
        rows = np.hstack([points, *colors.values()]).tolist()
        print('{"points": [', ",\n".join(row % tuple(values) for values in rows), "]}", sep="\n")
    else:
        print("x,y,z,light_r,light_g,light_b,signal_r,signal_g,signal_b")
        row = "%r,%r,%r," + ",".join([_DIGITS] * 6) + "\n"
        rows = np.hstack([points, colors["light"], colors["signal"]]).tolist()
        sys.stdout.writelines(row % tuple(values) for values in rows)
    return 0
