"""The rows of one airport, checked and named. Places are still latitude and longitude."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ...errors import InputError
from ...fixtures.notation import FOOT
from .finding import Excerpt

MOST_PAVEMENT_NODES = 10_000
"""Cutting one outline and its holes into triangles can take the square of that many steps."""

_MOST_FAULTS = 5
_UNFINISHED = "the nodes up to here lack their last one (113 to 116); is the file cut short?"


class Place(NamedTuple):
    latitude: float
    longitude: float
    line: int


class End(NamedTuple):
    name: str
    place: Place
    displaced_threshold: float = 0
    blast_pad: float = 0
    approach: int = 0
    touchdown_zone: bool = False
    reil: int = 0


class Strip(NamedTuple):
    """A runway, on land or water."""

    width: float
    surface: int
    centerline: bool
    edge: int
    ends: tuple[End, End]


class Helipad(NamedTuple):
    name: str
    place: Place
    heading: float
    length: float
    width: float
    surface: int
    is_lit: bool


class Aid(NamedTuple):
    """A slope indicator, a runway guard or a beacon."""

    place: Place
    kind: int
    heading: float = 0
    slope: float = 0


class Knot(NamedTuple):
    place: Place
    control: Place
    """The Bezier handle that leads on from here. At a corner it is the place itself."""
    lights: tuple[int, ...]


class Chain(NamedTuple):
    knots: list[Knot]
    is_closed: bool


class Feature(NamedTuple):
    """A line, or pavement: then its first chain is the outline, and the others are holes."""

    surface: int | None
    chains: list[Chain]


@dataclass
class Airport:
    code: str = ""
    name: str = ""
    elevation: float = 0
    strips: list[Strip] = field(default_factory=list)
    helipads: list[Helipad] = field(default_factory=list)
    aids: list[Aid] = field(default_factory=list)
    beacons: list[Aid] = field(default_factory=list)
    features: list[Feature] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)


WATER = 13
_NOT_MODELED = {
    10: "old-style runways",
    14: "viewpoints",
    **dict.fromkeys((15, 1300, 1301), "parking places"),
    19: "windsocks",
    20: "signs",
    130: "boundaries",
    **dict.fromkeys((*range(50, 57), *range(1050, 1057)), "radio frequencies"),
    **dict.fromkeys((*range(1000, 1005), 1100, 1101, 1110), "traffic flows"),
    **dict.fromkeys(range(1200, 1207), "taxi routes"),
    **dict.fromkeys((1400, 1401, 1402), "service trucks"),
    **dict.fromkeys((1500, 1501, 1502), "jetways"),
}


class _Row:
    def __init__(self, words: list[str], line: int) -> None:
        self.words, self.line = words, line

    def text(self, index: int, what: str) -> str:
        if index >= len(self.words):
            raise InputError(f"the row ends before its {what}")
        return self.words[index]

    def number(self, index: int, what: str, least: float, most: float) -> float:
        word = self.text(index, what)
        try:
            if least <= (value := float(word)) <= most:
                return value
        except ValueError:
            pass
        raise InputError(
            f'the {what} must be a number from {least:g} to {most:g}, not "{word:.40}"'
        )

    def code(self, index: int, what: str) -> int:
        word = self.text(index, what)
        if not (word.isdecimal() and len(word) < 10):
            raise InputError(f'the {what} must be a whole number, not "{word:.40}"')
        return int(word)

    def place(self, index: int) -> Place:
        latitude = self.number(index, "latitude", -90, 90)
        return Place(latitude, self.number(index + 1, "longitude", -180, 180), self.line)

    def heading(self, index: int) -> float:
        return self.number(index, "heading", -720, 720) % 360


def read_rows(excerpt: Excerpt) -> Airport:
    """Raises `InputError` that names the bad rows by line."""
    reader, faults = _Reader(), list[str]()
    for line, text in enumerate(excerpt.lines, excerpt.first_line):
        if not (words := text.split()) or words[0].startswith("#"):
            continue
        if words[0] == "99":
            break
        try:
            reader.read(_Row(words, line))
        except InputError as error:
            if len(faults) == _MOST_FAULTS:
                faults.append("and more")
                break
            faults.append(f"line {line}: {error}")
    if reader.knots and not faults:
        faults.append(f"line {reader.knots[-1].place.line}: {_UNFINISHED}")
    if faults:
        raise InputError("; ".join(faults))
    airport = reader.airport
    for what, items, most in (
        ("runways", airport.strips, 100),
        ("helipads", airport.helipads, 1000),
        ("lighting objects", airport.aids + airport.beacons, 5000),
    ):
        if len(items) > most:
            raise InputError(f"{airport.code} has {len(items):,} {what}; the limit is {most:,}")
    for surface, chains in airport.features:
        if surface is not None and sum(len(c.knots) for c in chains) > MOST_PAVEMENT_NODES:
            raise InputError(
                f"line {chains[0].knots[0].place.line}: "
                f"this pavement is over the limit of {MOST_PAVEMENT_NODES:,} nodes"
            )
    return airport


class _Reader:
    def __init__(self) -> None:
        self.airport, self.knots = Airport(), list[Knot]()
        self._feature: Feature | None = None
        self._readers: dict[int, Callable[[_Row], None]] = {
            **dict.fromkeys((1, 16, 17), self._header),
            18: self._beacon,
            21: self._aid,
            100: self._runway,
            101: self._waterway,
            102: self._helipad,
            110: self._pavement,
            120: self._line,
            1302: lambda row: None,  # the airport's other codes, its city and so on
        }

    def read(self, row: _Row) -> None:
        code = row.code(0, "row code")
        if 111 <= code <= 116:
            self._node(row, code)
            return
        unfinished, self.knots = self.knots, []
        # A boundary's nodes go into a feature that is not kept.
        self._feature = Feature(None, []) if code in (110, 120, 130) else None
        if code in self._readers:
            self._readers[code](row)
        else:
            self.airport.left_out[_NOT_MODELED.get(code, f"row code {code}")] += 1
        if unfinished:
            raise InputError(_UNFINISHED)

    def _header(self, row: _Row) -> None:
        self.airport.code, self.airport.name = row.text(4, "code"), " ".join(row.words[5:])
        self.airport.elevation = round(row.number(1, "elevation", -2000, 30_000) * FOOT, 2)

    def _runway(self, row: _Row) -> None:
        near, far = (
            End(
                row.text(first, "runway number")[:8],
                row.place(first + 1),
                row.number(first + 3, "displaced threshold", 0, 20_000),
                row.number(first + 4, "blast pad", 0, 20_000),
                row.code(first + 6, "approach light code"),
                row.code(first + 7, "touchdown zone code") > 0,
                row.code(first + 8, "REIL code"),
            )
            for first in (8, 17)
        )
        width, surface = row.number(1, "width", 1, 1000), row.code(2, "surface")
        centerline, edge = row.code(5, "centerline code") > 0, row.code(6, "edge light code")
        self.airport.strips.append(Strip(width, surface, centerline, edge, (near, far)))

    def _waterway(self, row: _Row) -> None:
        near, far = (End(row.text(at, "runway number")[:8], row.place(at + 1)) for at in (3, 6))
        width = row.number(1, "width", 1, 20_000)
        self.airport.strips.append(Strip(width, WATER, False, 0, (near, far)))
        self.airport.left_out["rows of buoys"] += row.code(2, "buoy code") > 0

    def _helipad(self, row: _Row) -> None:
        name, place, heading = row.text(1, "name")[:8], row.place(2), row.heading(4)
        length, width = row.number(5, "length", 0.1, 1000), row.number(6, "width", 0.1, 1000)
        surface, is_lit = row.code(7, "surface"), row.code(11, "edge light code") > 0
        self.airport.helipads.append(Helipad(name, place, heading, length, width, surface, is_lit))

    def _aid(self, row: _Row) -> None:
        place, kind, heading = row.place(1), row.code(3, "type"), row.heading(4)
        self.airport.aids.append(Aid(place, kind, heading, row.number(5, "glide angle", 0, 90)))

    def _beacon(self, row: _Row) -> None:
        self.airport.beacons.append(Aid(row.place(1), row.code(3, "beacon type")))

    def _pavement(self, row: _Row) -> None:
        self._feature = Feature(row.code(1, "surface"), [])
        self.airport.features.append(self._feature)

    def _line(self, row: _Row) -> None:
        self._feature = Feature(None, [])
        self.airport.features.append(self._feature)

    def _node(self, row: _Row, code: int) -> None:
        if self._feature is None:
            self._feature = Feature(None, [])  # so that only the first such node is reported
            raise InputError("a node must follow a row 110, 120 or 130")
        knots, is_curved = self.knots, code % 2 == 0
        if code > 112:
            self._feature.chains.append(Chain(knots, is_closed=code < 115))
            self.knots = []
        place = row.place(1)
        control = row.place(3) if is_curved else place
        styles = [row.code(at, "line type") for at in range(3 + 2 * is_curved, len(row.words))]
        knots.append(Knot(place, control, tuple(style for style in styles if style > 100)))
        if any(0 < style <= 100 for style in styles):
            self.airport.left_out["stretches of paint"] += 1
