"""An airport's lights. The file holds only codes: layouts and beams are those of the fixtures."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np

from ... import fixtures
from ...errors import located
from ...fixtures import taxiways
from ...fixtures.approaches import SYSTEMS
from ...fixtures.beacons import BEACONS
from ...fixtures.fixture import placed
from ...fixtures.lamps import Places, aim, all_round, bearings_of, mirrored, rows, spanning
from ...fixtures.runways import RAISED, Runway, one_way
from ...lights import Light
from ...polylines import spaced_along
from ..limits import Budget, Limit
from .plane import Plane
from .rows import WATER, Aid, Airport, End, Strip

LINE_LAMPS = Limit(1_000_000, "lamps along lines")

_EDGES = {0: "none", 1: "low", 2: "medium", 3: "high"}
_INDICATORS: dict[int, tuple[str, Callable[..., list[Light]]]] = {
    1: ("VASI", fixtures.vasi),
    2: ("PAPI left", partial(fixtures.papi, side="left")),
    3: ("PAPI right", partial(fixtures.papi, side="right")),
    4: ("PAPI", fixtures.papi),
    7: ("APAPI left", partial(fixtures.apapi, side="left")),
    8: ("APAPI right", partial(fixtures.apapi, side="right")),
}
_GUARD = 6
_BEACON_HEIGHT = 15
_SPACINGS = {101: 15, 102: 30, 103: 3, 104: 3, 105: 15, 106: 3, 107: 15, 108: 15}


class Course(NamedTuple):
    """A runway as it is used from one end."""

    end: End
    start: Places
    heading: float
    length: float

    @classmethod
    def both(cls, strip: Strip, plane: Plane) -> tuple[Self, Self]:
        near, far = plane.points([end.place for end in strip.ends])
        heading, length = float(bearings_of((far - near)[None])[0]), math.dist(near, far)
        return (
            cls(strip.ends[0], near, heading % 360, length),
            cls(strip.ends[1], far, (heading + 180) % 360, length),
        )

    def away(self, points: Places) -> Places:
        """From the nearest place on the centerline to each point."""
        ahead, offsets = aim(self.heading), points - self.start
        return offsets - np.clip(offsets @ ahead, 0, self.length)[:, None] * ahead


def airport_lights(airport: Airport, plane: Plane) -> Iterator[Light]:
    """Codes that are not modeled are counted in `airport.left_out`."""
    courses: list[Course] = []
    for strip in airport.strips:
        if strip.surface != WATER:
            courses += (both := Course.both(strip, plane))
            with located(f"line {strip.ends[0].place.line}"):
                for course, other in (both, both[::-1]):
                    yield from _runway(airport, strip, course, other.end)
    for aid in airport.aids:
        if aid.kind in _INDICATORS and not aid.slope:
            airport.left_out[f"the slope indicator of line {aid.place.line}, set to 0°"] += 1
        elif aid.kind in _INDICATORS:
            yield from _indicator(aid, plane, courses)
        elif aid.kind != _GUARD:
            airport.left_out[f"lighting objects of type {aid.kind}"] += 1
    if guards := [aid for aid in airport.aids if aid.kind == _GUARD]:
        headings = [plane.heading(aid.place, aid.heading) for aid in guards]
        places = plane.points([aid.place for aid in guards])
        yield from placed([taxiways.guard_lights(places, headings)], "Runway")
    for aid in airport.beacons:
        if aid.kind > len(BEACONS):
            airport.left_out[f"beacons of type {aid.kind}"] += 1
        elif aid.kind:
            location = plane.point(aid.place, _BEACON_HEIGHT)
            yield from fixtures.beacon(kind=BEACONS[aid.kind - 1], location=location)
    for pad in airport.helipads:
        if pad.is_lit:
            lamps = all_round("edge", "yellow", 30, _perimeter(pad.width, pad.length))
            heading = plane.heading(pad.place, pad.heading)
            yield from placed([lamps], pad.name, plane.point(pad.place), heading)
    yield from placed(_line_lights(airport, plane, courses), "Taxiway")


def _runway(airport: Airport, strip: Strip, course: Course, far: End) -> Iterator[Light]:
    end = course.end
    given = Runway(
        length=course.length,
        width=strip.width,
        edge=_EDGES.get(strip.edge, "none"),
        centerline=strip.centerline,
        touchdown_zone=end.touchdown_zone,
        displaced_threshold=end.displaced_threshold,
        far_displaced_threshold=far.displaced_threshold,
    )
    yield from placed(one_way(given), end.name, tuple(course.start), course.heading)
    threshold = course.start + end.displaced_threshold * aim(course.heading)
    at_threshold = {"location": threshold, "heading": course.heading}
    if 0 < end.approach <= len(SYSTEMS):
        system = SYSTEMS[end.approach - 1]
        yield from fixtures.approach(name=f"{end.name} {system}", system=system, **at_threshold)
    if end.reil in (1, 2):
        lamps = {"width": strip.width, "omnidirectional": end.reil == 1}
        yield from fixtures.reil(name=f"{end.name} REIL", **lamps, **at_threshold)
    airport.left_out[f"edge lights of type {strip.edge}"] += strip.edge not in _EDGES
    airport.left_out[f"approach lights of type {end.approach}"] += end.approach > len(SYSTEMS)
    airport.left_out[f"REILs of type {end.reil}"] += end.reil > 2


def _indicator(aid: Aid, plane: Plane, courses: list[Course]) -> list[Light]:
    """Named after the nearest runway that runs its way, since its own name is free text."""
    label, build = _INDICATORS[aid.kind]
    location, heading = plane.point(aid.place, RAISED), plane.heading(aid.place, aid.heading)
    served = [course for course in courses if aim(course.heading) @ aim(heading) > 0.9]
    if served:
        nearest = min(served, key=lambda course: np.square(course.away(np.array([location]))).sum())
        label = f"{nearest.end.name} {label}"
    with located(f"line {aid.place.line}"):
        return build(name=label, location=location, heading=heading, glide_slope=aid.slope)


def _perimeter(width: float, length: float) -> Places:
    ends = rows(spanning(width, 5) - width / 2, mirrored(length / 2), RAISED)
    sides = rows(mirrored(width / 2), spanning(length, 5)[1:-1] - length / 2, RAISED)
    return np.concatenate([ends, sides])


def _line_lights(airport: Airport, plane: Plane, courses: list[Course]) -> Iterator[Light]:
    for code, lines in sorted(_lit_lines(airport, plane).items()):
        places, tangents = spaced_along(lines, _SPACINGS[code])
        both_ways = code in (101, 105)
        ways = "" if both_ways else " one-way"
        if code == 102:
            yield taxiways.edge_lights(places)
        elif code == 106:
            yield taxiways.stop_bar(places)
        elif code in (103, 104):
            name = "holding position" + " pulsing" * (code == 104)
            facing = _away_from_runways(places, tangents, courses)
            yield taxiways.holding_lights(name, places, facing, pulsing=code == 104)
        elif code in (101, 107):
            yield taxiways.centerline_lights(
                f"centerline{ways}", "green", places, tangents, both_ways
            )
        else:
            for first, color in enumerate(("green", "yellow")):
                some = places[first::2], tangents[first::2]
                yield taxiways.centerline_lights(f"exit{ways} {color}", color, *some, both_ways)


def _lit_lines(airport: Airport, plane: Plane) -> dict[int, list[Places]]:
    """For each code, its unbroken runs, so that the spacing carries on past knots."""
    chains = [chain for feature in airport.features for chain in feature.chains]
    chains = [chain for chain in chains if any(knot.lights for knot in chain.knots)]
    lines, lamps = defaultdict(list), Budget(LINE_LAMPS)
    for chain, stretches in zip(chains, plane.stretches(chains), strict=True):
        codes = {code for knot in chain.knots for code in knot.lights}
        airport.left_out.update(f"lines of lights of type {c}" for c in codes - _SPACINGS.keys())
        for code in codes & _SPACINGS.keys():
            flags = [code in knot.lights for knot in chain.knots]
            for is_lit, run in groupby(zip(flags, stretches, strict=False), lambda pair: pair[0]):
                if is_lit:
                    lines[code].append(line := np.concatenate([stretch for _, stretch in run]))
                    length = np.linalg.norm(np.diff(line, axis=0), axis=1).sum()
                    with located(f"line {chain.knots[0].place.line}"):
                        lamps.spend(1 + int(length / _SPACINGS[code]))
    return lines


def _away_from_runways(places: Places, tangents: Places, courses: list[Course]) -> Places:
    """Bearings square to a holding line, toward the aircraft that it keeps off the runway."""
    left = bearings_of(tangents) - 90
    away = np.full_like(places, 1e9)
    for course in courses[::2]:
        offsets = course.away(places)
        nearer = np.linalg.norm(offsets, axis=1) < np.linalg.norm(away, axis=1)
        away[nearer] = offsets[nearer]
    return np.where((aim(left) * away).sum(axis=1) < 0, left + 180, left)
