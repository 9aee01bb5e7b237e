"""`drm-lights probe`"""

import argparse
import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson
from numpy.typing import NDArray

from ..core.baking.options import BakeOptions
from ..core.errors import located
from ..core.formats.points import read_points
from ..core.wording import printable
from .arguments import add_fields, add_variables, number
from .blender import load_lights
from .console import log

if TYPE_CHECKING:
    from ..core.inspection.explain import Share

MOST_SHARES_UNASKED = 100_000
"""Past this many points times lights, `--json` lists each light only with `--explain`."""

_SHARE = (  # seven digits are all that a float32 holds
    '    {"name": %s, "light": [%.7g,%.7g,%.7g], "signal": [%.7g,%.7g,%.7g], '
    '"light_share": %.7g, "signal_share": %.7g, "reason": %s}'
)
_ROWS_AT_A_TIME = 1 << 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lights", type=Path, metavar="LIGHTS", help="a light document or a scene")
    parser.add_argument(
        "points",
        type=Path,
        metavar="POINTS.csv",
        help="columns x,y,z in meters, and optionally nx,ny,nz",
    )
    parser.add_argument(
        "--time", type=number, default=0.0, metavar="T", help="the time in seconds, for behaviors"
    )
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
    parser.set_defaults(shininess=BakeOptions.DEFAULTS["shininess"])


def run(arguments: argparse.Namespace) -> int:
    document = load_lights(arguments.lights)
    points, normals = read_points(arguments.points)

    from ..core.inspection.explain import explain
    from ..core.shading import Rig, illuminate

    with located(arguments.lights):
        rig = Rig(document, arguments.time, dict(arguments.variables))
    view, within = {"eye": arguments.eye, "shininess": arguments.shininess}, arguments.within
    colors = illuminate(rig, points, normals, within=within, **view)
    parents = dict(zip(within[1:], within, strict=False))
    shares = explain(
        document, rig, points, normals, on=within[-1] if within else None, parents=parents, **view
    )
    totals = points, colors["light"], colors["signal"]
    terms: dict[str, NDArray[Any]] = {"position": points, **colors}
    if not arguments.json:
        text = _words(np.hstack(totals), shares) if arguments.explain else _csv(*totals)
    elif arguments.explain or len(points) * len(document) <= MOST_SHARES_UNASKED:
        text = _json(terms, map(_json_shares, shares), 1 + _ROWS_AT_A_TIME // (1 + len(document)))
    else:
        log.info("Left out each light's share, which would be long; --explain adds it.")
        text = _json(terms, repeat(""), _ROWS_AT_A_TIME)
    sys.stdout.writelines(text)
    return 0


def _csv(*columns: NDArray[Any]) -> Iterator[str]:
    yield "x,y,z,light_r,light_g,light_b,signal_r,signal_g,signal_b\n"
    for block in _blocks(columns, _ROWS_AT_A_TIME):
        yield _filled("{},{},{}\n", block)


def _json(columns: Mapping[str, NDArray[Any]], shares: Iterator[str], rows: int) -> Iterator[str]:
    row = ",\n  {" + ", ".join(f'"{name}": [{{}}]' for name in columns) + "{}}"
    yield '{"points": ['
    for index, block in enumerate(_blocks(list(columns.values()), rows)):
        text = _filled(row, [*block, list(islice(shares, len(block[0])))])
        yield text if index else text.removeprefix(",")
    yield "\n]}\n"


def _blocks(columns: Sequence[NDArray[Any]], rows: int) -> Iterator[list[list[str]]]:
    """For some rows at a time, each column's triples in the fewest digits that are exact."""
    for start in range(0, len(columns[0]), rows):
        parts = (np.ascontiguousarray(column[start : start + rows]) for column in columns)
        texts = (orjson.dumps(part, option=orjson.OPT_SERIALIZE_NUMPY) for part in parts)
        yield [text.decode()[2:-2].split("],[") for text in texts]


def _filled(row: str, columns: Sequence[list[str]]) -> str:
    """A copy of `row` for each entry of the columns, which take the places of its `{}`."""
    parts = re.split("({})", row)
    pieces = parts * len(columns[0])
    for index, column in enumerate(columns):
        pieces[2 * index + 1 :: len(parts)] = column
    return "".join(pieces)


def _json_shares(shares: Sequence["Share"]) -> str:
    rows = (
        _SHARE % (json.dumps(name), *light, *signal, *parts, json.dumps(reason or None))
        for name, light, signal, *parts, reason in shares
    )
    return ', "lights": [\n' + ",\n".join(rows) + "\n  ]"


def _words(totals: NDArray[Any], shares: Iterable[list["Share"]]) -> Iterator[str]:
    from ..core.inspection.explain import strongest_first

    heading = "At (%.10g, %.10g, %.10g): light (%.4g, %.4g, %.4g), signal (%.4g, %.4g, %.4g)\n"
    for values, at_point in zip(totals, shares, strict=True):
        yield heading % tuple(values)
        width = max((len(share.name) for share in at_point), default=0)
        for share in strongest_first(at_point):
            yield printable(f"  {share.name:{width}}  {share.in_words()}") + "\n"
