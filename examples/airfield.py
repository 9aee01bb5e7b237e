"""A night approach: a runway with an ALSF-2 and a PAPI, taxiways, and a floodlit apron.

python examples/airfield.py [FOLDER]

The runway starts at the origin and runs north, along +Y.
"""

import bpy
import models
import numpy as np
import props
from props import boxes, ground, paint, ribbon

import drm_lights as drm
from drm_lights.core import fixtures

LENGTH, WIDTH, SLOPE = 2400, 45, 3
PAPI = (-51, 330, 0.5)
BEND = [(55 + 45 * np.sin(a), 60 - 45 * np.cos(a), 0) for a in np.linspace(0, np.pi / 2, 12)]
TAXIWAYS = [[(25, 15, 0), *BEND, (100, LENGTH, 0)]]
TAXIWAYS += [[(25, y, 0), (100, y + 160, 0)] for y in (620, 1150, 1700)]
ROAD = [(-85 - 0.00016 * (y + 330) ** 2, y, 0) for y in range(-600, 2600, 40)]
ROADS = [ROAD, [(92 + 0.0009 * (y + 480) ** 2, y, 0) for y in range(-520, -19, 20)]]
CARS = {ROAD[6]: 2, ROAD[13]: 176, ROAD[24]: 168, ROADS[1][7]: 188}
STANDS = range(60, 500, 80)
TOWER = (262, 640)
HILLS = (6000, 170)  # where they start, and how high they are

props.start()

# The lights
lights = [
    *fixtures.runway(length=LENGTH, width=WIDTH),
    *fixtures.approach(system="ALSF-2"),
    *fixtures.papi(glide_slope=SLOPE, location=PAPI),
    *fixtures.reil(width=WIDTH),
    *fixtures.taxiway(lines=TAXIWAYS, centerline_spacing=30, edge_spacing=30),
    *fixtures.beacon(location=(*TOWER, 53)),
    *fixtures.obstruction(location=(*TOWER, 56), kind="flashing-red"),
    *fixtures.street_lamps(lines=ROADS, spacing=45, offset=5.5, brightness=3),
    *props.town("City", (1500, 6100), 1700, 230, HILLS),
    *props.town("Village", (-1300, 5600), 1200, 70, HILLS),
    props.moon((0.6, 0.3, -0.7)),
]
for y in STANDS:
    lights += fixtures.floodlight(location=(205, y - 40, 0), heading=295, height=30, brightness=1.3)
for place, heading in CARS.items():
    lights += fixtures.headlights(location=place, heading=heading)
# A light point lights nothing, so the approach lights get a source for their glow on the grass.
row = drm.LightString(offsets=[(0, -y, 3) for y in range(37, 730, 30)])
glow = drm.Positional(name="Glow", radius=40, quadratic_attenuation_factor=0.03, string=row)
props.add_lights([*lights, glow])

# The ground
far = np.sinh(np.linspace(-6, 6, 121)) * 100  # closer together near the runway
ground(paint("Grass", (0.07, 0.1, 0.06)), far, far, -0.3)
props.hills(*HILLS)
asphalt = paint("Asphalt", (0.22, 0.22, 0.23))
ribbon(asphalt, [(0, -60, 0), (0, LENGTH + 60, 0)], WIDTH + 6, -0.05)
for lines, width in ((ROADS, 11), (TAXIWAYS, 23)):
    for line in lines:
        ribbon(asphalt, line, width, -0.1)
ground(paint("Apron", (0.36, 0.35, 0.33)), range(112, 280, 4), range(-10, 560, 4), -0.08)
marks = [((x, 24, -0.04), (1.8, 36, 0.02)) for x in np.linspace(-20, 20, 12)]
marks += [((0, y, -0.04), (0.9, 30, 0.02)) for y in range(90, LENGTH - 60, 50)]
marks += [((x, PAPI[1], -0.04), (7, 55, 0.02)) for x in (-17, 17)]
boxes(paint("Markings", (0.9, 0.9, 0.9)), marks)

# What stands on it
terminal = [((238, y, 0), (44, 79, 15)) for y in STANDS]
boxes(paint("Terminal", (0.4, 0.4, 0.42)), terminal)
props.windows(terminal, lit=0.75)
props.posts(lights)
models.control_tower(*TOWER)
models.cars(CARS)
for y in STANDS:
    models.airliner(134, y)

# The eye is on the slope, so the PAPI shows two white and two red.
height = PAPI[2] + (PAPI[1] + 760) * np.tan(np.radians(SLOPE))
props.camera((-14, -760, height), target=(44, 0, 12), lens=62)
bpy.context.scene.frame_set(5)  # the beacon's green beam meets the eye
bpy.ops.drm_lights.bake(refine=True, refine_tolerance=0.1, refine_spacing=2)
props.save("airfield", point_size=1.25, sky=1.3)
