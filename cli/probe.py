"""`drm-lights probe`"""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..core.baking.options import BakeOptions
from ..core.errors import located
from ..core.formats.points import read_points
from .arguments import add_fields, add_time, add_variables
from .blender import load_lights
from .console import log

if TYPE_CHECKING:
    from ..core.inspection.explain import Share

MOST_SHARES_UNASKED = 100_000
"""Past this many points times lights, `--json` lists each light only with `--explain`."""

_DIGITS = "%.7g"  # all that a float32 holds
_TRIPLE = ", ".join([_DIGITS] * 3)
_SHARE = (
    f'    {{"name": %s, "light": [{_TRIPLE}], "signal": [{_TRIPLE}], '
    f'"light_share": {_DIGITS}, "signal_share": {_DIGITS}, "reason": %s}}'
)
_ROWS_AT_A_TIME = 1 << 14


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
    parser.add_argument(
        "--explain",
        action="store_true",
        help="say in words what each light gives at each point, or why it gives nothing",
    )
    add_fields(parser, BakeOptions, skip=BakeOptions.FIELDS.keys() - {"eye", "shininess"})


def run(arguments: argparse.Namespace) -> int:
    document = load_lights(arguments.lights)
    points, normals = read_points(arguments.points)

    from ..core.inspection.explain import explain
    from ..core.shading import Rig, illuminate

    with located(arguments.lights):
        rig = Rig(document, arguments.time, dict(arguments.variables))
    shininess = (
        BakeOptions.DEFAULTS["shininess"] if arguments.shininess is None else arguments.shininess
    )
    view, within = {"eye": arguments.eye, "shininess": shininess}, arguments.within
    colors = illuminate(rig, points, normals, within=within, **view)
    parents = dict(zip(within[1:], within, strict=False))
    shares = explain(
        document, rig, points, normals, on=within[-1] if within else None, parents=parents, **view
    )
    totals = _rows(points, colors["light"], colors["signal"])
    if not arguments.json:
        sys.stdout.writelines(_words(totals, shares) if arguments.explain else _csv(totals))
    elif arguments.explain or len(points) * len(document) <= MOST_SHARES_UNASKED:
        sys.stdout.writelines(_json(points, colors, map(_json_shares, shares)))
    else:
        log.info("Left out each light's share, which would be long; --explain adds it.")
        sys.stdout.writelines(_json(points, colors, repeat("")))
    return 0


def _rows(*columns: NDArray[Any]) -> Iterator[tuple[float, ...]]:
    for start in range(0, len(columns[0]), _ROWS_AT_A_TIME):
        block = np.hstack([column[start : start + _ROWS_AT_A_TIME] for column in columns])
        yield from map(tuple, block.tolist())


def _csv(totals: Iterable[tuple[float, ...]]) -> Iterator[str]:
    yield "x,y,z,light_r,light_g,light_b,signal_r,signal_g,signal_b\n"
    yield from map(("%r,%r,%r," + ",".join([_DIGITS] * 6) + "\n").__mod__, totals)


def _json(
    points: NDArray[Any], colors: Mapping[str, NDArray[Any]], endings: Iterable[str]
) -> Iterator[str]:
    terms = ", ".join(f'"{name}": [{_TRIPLE}]' for name in colors)
    row, separator = '\n  {"position": [%r, %r, %r], ' + terms, ""
    yield '{"points": ['
    for values, ending in zip(_rows(points, *colors.values()), endings, strict=False):
        yield f"{separator}{row % values}{ending}}}"
        separator = ","
    yield "\n]}\n"


def _json_shares(shares: Sequence["Share"]) -> str:
    rows = (
        _SHARE % (json.dumps(name), *light, *signal, *parts, json.dumps(reason or None))
        for name, light, signal, *parts, reason in shares
    )
    return ', "lights": [\n' + ",\n".join(rows) + "\n  ]"


def _words(totals: Iterable[tuple[float, ...]], shares: Iterable[list["Share"]]) -> Iterator[str]:
    from ..core.inspection.explain import strongest_first

    heading = "At (%.10g, %.10g, %.10g): light (%.4g, %.4g, %.4g), signal (%.4g, %.4g, %.4g)\n"
    for values, at_point in zip(totals, shares, strict=True):
        yield heading % values
        width = max((len(share.name) for share in at_point), default=0)
        yield from (f"  {s.name:{width}}  {s.in_words()}\n" for s in strongest_first(at_point))
