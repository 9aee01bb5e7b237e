"""Rough models of the things that the examples light."""

from collections.abc import Iterable, Mapping

import numpy as np
from props import Point, boxes, paint, random, shape, sheet, tube, windows

WHITE, RED, GREEN = (0.8, 0.8, 0.78), (0.8, 0.06, 0.04), (0.04, 0.5, 0.16)


def airliner(x: float, y: float) -> None:
    """Its tail is at the place, and its nose points east."""
    skin = paint("Airliner", WHITE)
    body = [(0, 5.5, 0.3), (12, 4.4, 2.4), (44, 4.4, 2.4), (48, 4.1, 1.7), (51, 3.7, 0.1)]
    tube(skin, [((x + ahead, y, z), radius) for ahead, z, radius in body])
    fin = np.add([(10, 0, 6.5), (2, 0, 15), (-1, 0, 15), (2, 0, 5.5)], (x, y, 0))
    shape(paint("Fin", (0.05, 0.2, 0.7)), fin.tolist(), [range(4)])
    for side in (-1, 1):
        wing = [(34, 0, 3.4), (21, 23 * side, 5), (19, 23 * side, 5), (24, 0, 3.4)]
        shape(skin, np.add(wing[::side], (x, y, 0)).tolist(), [range(4)])
        tube(skin, [((x + 28, y + 8 * side, 2.2), 0.7), ((x + 33, y + 8 * side, 2.2), 1.3)])


def cars(headings: Mapping[Point, float]) -> None:
    """By the places of their fronts. They head roughly north or south."""
    middles = [(x, y - 2.4 * np.cos(np.radians(to)), 0.2) for (x, y, _), to in headings.items()]
    boxes(paint("Cars", (0.5, 0.5, 0.55)), [(middle, (1.8, 4, 1.2)) for middle in middles])


def control_tower(x: float, y: float) -> None:
    boxes(paint("Tower", (0.4, 0.4, 0.42)), [((x, y, 0), (8, 8, 44)), ((x, y, 49), (17, 17, 2))])
    boxes(paint("Tower cab", (0.1, 0.4, 0.36), glows=True), [((x, y, 44), (14, 14, 5))])


def light_tower(x: float, y: float, height: float, color: Point) -> None:
    """With an open lantern around a lamp at this height."""
    walls = paint("Light tower", color)
    shaft = [(-0.1, 0.25), (0.1, 0.25), (0.1, 0.12), (0.88, 0.075), (0.9, 0.12), (0.94, 0.12)]
    roof = [(1.05, 0), (1.05, 0.08), (1.13, 0)]
    for material, rings in ((walls, shaft), (paint("Roof", RED), roof)):
        tube(material, [((x, y, z * height), radius * height) for z, radius in rings])
    feet = [(x + side * height, y, 0.9 * height) for side in (-0.06, 0.06)]
    boxes(walls, [(foot, (0.2, 0.2, 0.16 * height)) for foot in feet])


def buoy(x: float, y: float, color: Point) -> None:
    rings = ((-1, 1.3), (0.8, 1.3), (0.9, 0.6), (4.2, 0.15))
    tube(paint("Buoy", color), [((x, y, z), radius) for z, radius in rings])


def ship(x: float, y: float, length: float, heading: float) -> None:
    """It fits under the lights of `fixtures.ship`."""
    side, deck, mast = length / 16, length / 22 + 1, 2.5 + length / 7
    outline = [(-0.9, -0.49), (0.9, -0.49), (1, 0.28), (0, 0.5), (-1, 0.28)]
    hull = [(a * side, b * length, z) for z in (-1, deck) for a, b in outline]
    walls = [(i, (i + 1) % 5, (i + 1) % 5 + 5, i + 5) for i in range(5)]
    house = ((0, -0.3 * length, deck), (1.7 * side, 0.17 * length, 0.65 * mast))
    masts = [((0, at * length, 0), (0.3, 0.3, z)) for at, z in ((0.295, mast), (-0.255, mast + 5))]
    for part in (
        shape(paint("Hull", (0.5, 0.12, 0.08)), hull, [*walls, range(5, 10)]),
        boxes(paint("Deckhouse", WHITE), [house, *masts]),
        windows([house], lit=0.85),
    ):
        part.location, part.rotation_euler.z = (x, y, 0), -np.radians(heading)


def container_yard(cranes: Iterable[float], y: float) -> None:
    """A crane at each x along a quay, and stacks behind them."""
    legs = [(side, 3, (1.4, 1.4, 38)) for side in (-9, 9)]
    parts = [*legs, (0, 18, (18, 1, 1.2)), (0, 39, (20, 4, 3)), (0, 42, (2, 2, 23))]
    steel = paint("Cranes", (0.8, 0.45, 0.1))
    boxes(steel, [((x + dx, y, z), size) for x in cranes for dx, z, size in parts])
    for color in ((0.4, 0.08, 0.04), (0.05, 0.14, 0.3), (0.35, 0.25, 0.08), (0.3, 0.3, 0.3)):
        places = random.uniform((-330, y + 6, 3), (330, y + 35, 3), (45, 3))
        stacks = [(place, (12, 2.5, 2.6 * random.integers(1, 5))) for place in places]
        boxes(paint("Containers", color), stacks)


def water(eye: Point) -> None:
    """It fans out northward from the eye, so its ripples are equally fine all over the picture."""
    reach = eye[2] / np.linspace(0.29, 0.027, 300)[:, None]
    x, y = np.broadcast_arrays(eye[0] + reach * np.linspace(-0.46, 0.46, 480), eye[1] + reach)
    noise = random.normal(0, 1, x.shape)
    ripples = sum(np.roll(noise, shift, axis=1) for shift in range(8))
    z = (0.012 * ripples * np.gradient(y, axis=0)).clip(-0.3, 0.3)
    sheet(paint("Water", (0.12, 0.14, 0.17)), np.stack([x, y, z], axis=-1))
