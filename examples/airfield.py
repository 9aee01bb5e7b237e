"""A night approach: a runway with an ALSF-2 and a PAPI, taxiways, and a floodlit apron.

python examples/airfield.py [FOLDER]

The runway starts at the origin and runs north, along +Y.
"""

import numpy as np
import props
from props import boxes, ground, paint, ribbon

from drm_lights.core import fixtures

LENGTH, WIDTH = 2400, 45
TURN = np.linspace(0, np.pi / 2, 12)
TAXIWAYS = [
    [(25, 15, 0), *[(70 + 50 * np.sin(a), 65 - 50 * np.cos(a), 0) for a in TURN], (120, LENGTH, 0)],
    *([(25, y, 0), (120, y + 160, 0)] for y in (620, 1150, 1700)),
]
ROAD = [(-150 - 0.00022 * (y + 150) ** 2, y, 0) for y in range(-700, 2600, 50)]
STANDS = range(170, 700, 85)

props.start()

lights = [
    props.moon((0.6, 0.3, -0.7)),
    *fixtures.runway(length=LENGTH, width=WIDTH),
    *fixtures.approach(system="ALSF-2"),
    *fixtures.papi(glide_slope=3, location=(-51, 330, 0.5)),
    *fixtures.reil(width=WIDTH),
    *fixtures.taxiway(lines=TAXIWAYS, edge_spacing=30),
    *fixtures.street_lamps(lines=[ROAD], spacing=42, side="left", brightness=2.5),
    *fixtures.obstruction(location=(300, 800, 56), kind="flashing-red"),
    *fixtures.beacon(location=(300, 800, 53)),
    *props.town("City", (2300, 6500, 0), 2600, 260),
    *props.town("Village", (-1900, 4600, 0), 1300, 70),
]
for y in STANDS:
    lights += fixtures.floodlight(location=(250, y + 42, 0), heading=262, height=28, throw=50)
for (x, y, _), heading in ((ROAD[13], 180), (ROAD[17], 355), (ROAD[22], 170)):
    lights += fixtures.headlights(location=(x, y, 0), heading=heading)

far = np.sinh(np.linspace(-6.2, 6.2, 161)) * 100  # closer together near the runway
ground(paint("Grass", (0.09, 0.13, 0.07)), far, far, -0.3)
props.hills(
    paint("Hills", (0.05, 0.07, 0.07)), range(-9000, 9001, 120), range(10_000, 14_000, 250), 260
)
asphalt = paint("Asphalt", (0.2, 0.2, 0.21))
ribbon(asphalt, [(0, -60, 0), (0, LENGTH + 60, 0)], WIDTH + 6, -0.05)
ribbon(asphalt, ROAD, 16, -0.1)
for line in TAXIWAYS:
    ribbon(asphalt, line, 23, -0.1)
ground(paint("Apron", (0.36, 0.35, 0.33)), range(132, 270, 4), range(110, 740, 4), -0.08)

marks = [
    ((side * x, 24, -0.04), (1.8, 36, 0.02)) for side in (-1, 1) for x in np.arange(3, 21, 3.4)
]
marks += [((0, y, -0.04), (0.9, 30, 0.02)) for y in range(90, LENGTH - 60, 50)]
marks += [((x, 330, -0.04), (7, 55, 0.02)) for x in (-13, 13)]
marks += [((x, LENGTH / 2, -0.04), (0.9, LENGTH, 0.02)) for x in (-22, 22)]
boxes(paint("Markings", (0.9, 0.9, 0.9)), marks)

terminal = [((292, y, 0), (50, 84, 16)) for y in STANDS]
masts = [((250.8, y + 42, 0), (0.7, 0.7, 28)) for y in STANDS]
tower = [((300, 800, 0), (8, 8, 44)), ((300, 800, 49), (17, 17, 2))]
boxes(paint("Buildings", (0.4, 0.4, 0.42)), terminal + masts + tower)
props.windows(paint("Windows", (0.9, 0.62, 0.28), glows=True), terminal, lit=0.75)
boxes(paint("Tower cab", (0.1, 0.4, 0.36), glows=True), [((300, 800, 44), (14, 14, 5))])

white, blue = paint("Airliner", (0.8, 0.8, 0.8)), paint("Tail", (0.05, 0.2, 0.7))
for y in STANDS:
    body = [(178, 5.5, 0.3), (190, 4.4, 2.4), (222, 4.4, 2.4), (226, 4.1, 1.7), (229, 3.7, 0.1)]
    props.tube(white, [((x, y, z), radius) for x, z, radius in body])
    props.shape(blue, [(188, y, 6.5), (180, y, 15), (177, y, 15), (180, y, 5.5)], [range(4)])
    for side in (-1, 1):
        wing = [(212, y, 3.4), (199, y + 23 * side, 5), (197, y + 23 * side, 5), (202, y, 3.4)]
        props.shape(white, wing[::side], [range(4)])
        props.tube(
            white, [((x, y + 8 * side, 2.2), r) for x, r in ((206, 0.7), (209, 1.3), (212, 1.2))]
        )

# On the slope, and a little left of the centerline.
eye = (-22, -900, 0.5 + 1230 * np.tan(np.radians(3)))
props.finish("airfield", lights, eye, target=(22, -100, 12), lens=55)
