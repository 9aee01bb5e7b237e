"""A harbor at night: a sector light, a buoyed channel, ships, and a floodlit container quay.

python examples/harbor.py [FOLDER]

The eye is at sea, south of the entrance. The streaks on the water are baked highlights.
"""

import bpy
import numpy as np
import props
from props import boxes, paint, random

import drm_lights as drm
from drm_lights.core import fixtures

EYE, TIME = (0, -300, 20), 0.25  # a quarter of a second in, every flash is on
LIGHTHOUSE, PIERHEAD = (-58, -75), (72, -30)
MOLES = [[(-64, -72, 3), (-300, 130, 3)], [(77, -28, 3), (330, 130, 3)]]
BUOYS = {(-24, -190): "Fl R 4s", (42, -165): "Fl(2) G 6s", (-22, -20): "Q R"}
SHIPS = {"Coaster": (13, -85, 85, 183.5), "Feeder": (-95, 300, 150, 80)}  # x, y, length, heading
QUAY, BERTHS, HILLS = 400, range(-260, 300, 90), (1100, 130)

props.start()

# The lights. The eye lies in the white sector, which marks the channel.
lights = [
    *fixtures.marine_light(
        name="Lighthouse",
        notation="Fl(3) WRG 15s 31m 20M",
        sectors="G 300-341, W 341-351, R 351-40",
        location=(*LIGHTHOUSE, 0),
    ),
    *fixtures.marine_light(name="Pierhead", notation="Iso G 6s 14m 10M", location=(*PIERHEAD, 0)),
    *fixtures.street_lamps(name="Mole", lines=MOLES, height=6, offset=0, spacing=22),
]
for place, notation in BUOYS.items():
    chart = f"{notation} 4.5m 5M"
    lights += fixtures.marine_light(name=notation, notation=chart, location=(*place, 0))
for name, (x, y, length, heading) in SHIPS.items():
    lights += fixtures.ship(name=name, location=(x, y, 0), length=length, heading=heading)
for x in BERTHS:
    mast = (x + 45, QUAY - 4, 3)
    lights += fixtures.floodlight(location=mast, height=30, throw=14, brightness=0.6)
    lights += fixtures.obstruction(location=(x, QUAY + 10, 66))

# Each lamp that the eye sees gets a source that makes nothing but a highlight on the water.
rig = drm.Rig([light for light in lights if isinstance(light, drm.LightPoint)], TIME)
glints = [
    drm.Positional(
        name="Glint",
        location=lamp["location"],
        diffuse_color=(0, 0, 0),
        specular_color=color,
        intensity=rig.lights[lamp["light"]].candela_value ** 0.3,
        radius=1000,
        quadratic_attenuation_factor=1.2e-4,
        apply_to_children=True,
        attached_to=["Water"],
    )
    for lamp, color in zip(rig.lamps, rig.toward(EYE), strict=True)
    if color.any()
]
town = props.town("Town", (100, 1450), 900, 110, HILLS, candela=25)
uplight = drm.VrmlSpot(
    name="Uplight",
    location=(-70, -105, 2),
    direction=(12, 30, 9),
    beam_width=5,
    cut_off_angle=40,
    diffuse_color=(0.5, 0.38, 0.22),
    radius=50,
)
props.add_lights([*lights, uplight, *glints, *town, props.moon((0.7, 0.5, -0.5))])

# The water fans out from the eye, so that its ripples are equally fine all over the picture.
reach = EYE[2] / np.linspace(0.29, 0.027, 300)[:, None]
x, y = np.broadcast_arrays(reach * np.linspace(-0.46, 0.46, 480), reach + EYE[1])
noise = random.normal(0, 1, x.shape)
ripples = sum(np.roll(noise, shift, axis=1) for shift in range(8))
z = (0.012 * ripples * np.gradient(y, axis=0)).clip(-0.3, 0.3)
props.sheet(paint("Water", (0.12, 0.14, 0.17)), np.stack([x, y, z], axis=-1))

# The entrance
white, concrete = paint("White", (0.8, 0.8, 0.78)), paint("Concrete", (0.3, 0.29, 0.28))
red, green = paint("Red", (0.8, 0.06, 0.04)), paint("Green", (0.04, 0.5, 0.16))
panes = paint("Panes", (0.7, 0.48, 0.22), glows=True)
for line in MOLES:
    props.tube(concrete, [((x, y, -2), 5) for x, y, _ in line])
for (x, y), height, color in ((LIGHTHOUSE, 31, white), (PIERHEAD, 14, green)):
    shaft = [(-0.1, 0.25), (0.1, 0.25), (0.1, 0.12), (0.88, 0.075), (0.9, 0.12), (0.94, 0.12)]
    roof = [(1.05, 0), (1.05, 0.08), (1.13, 0)]
    for material, rings in ((color, shaft), (red, roof)):
        props.tube(material, [((x, y, z * height), r * height) for z, r in rings])
    bars = [
        ((x + side * height, y, 0.9 * height), (0.2, 0.2, 0.16 * height)) for side in (-0.06, 0.06)
    ]
    boxes(color, bars)
for (x, y), notation in BUOYS.items():
    rings = [((x, y, z), r) for z, r in ((-1, 1.3), (0.8, 1.3), (0.9, 0.6), (4.2, 0.15))]
    props.tube(red if " R" in notation else green, rings)

# The ships
for name, (x, y, length, heading) in SHIPS.items():
    side, deck, mast = length / 16, length / 22 + 1, 2.5 + length / 7
    outline = [(-0.9, -0.49), (0.9, -0.49), (1, 0.28), (0, 0.5), (-1, 0.28)]
    hull = [(a * side, b * length, z) for z in (-1, deck) for a, b in outline]
    walls = [(i, (i + 1) % 5, (i + 1) % 5 + 5, i + 5) for i in range(5)]
    house = ((0, -0.3 * length, deck), (1.7 * side, 0.17 * length, 0.65 * mast))
    masts = [((0, at * length, 0), (0.3, 0.3, z)) for at, z in ((0.295, mast), (-0.255, mast + 5))]
    for part in (
        props.shape(paint(name, (0.5, 0.12, 0.08)), hull, [*walls, range(5, 10)]),
        boxes(white, [house, *masts]),
        props.windows(panes, [house], lit=0.85),
    ):
        part.location, part.rotation_euler.z = (x, y, 0), -np.radians(heading)

# The shore
props.hills(*HILLS)
props.posts(lights)
offices = [
    ((x, random.uniform(750, 1000), 3), (30, 20, random.uniform(12, 50)))
    for x in range(-520, 520, 55)
]
boxes(concrete, [((0, QUAY + 350, -1), (2400, 700, 4)), *offices])
props.windows(panes, offices, lit=0.25)
crane = [
    (-9, 3, (1.4, 1.4, 38)),
    (9, 3, (1.4, 1.4, 38)),
    (0, 18, (18, 1, 1.2)),
    (0, 39, (20, 4, 3)),
    (0, 42, (2, 2, 23)),
]
boxes(
    paint("Cranes", (0.8, 0.45, 0.1)),
    [((x + dx, QUAY + 10, z), size) for x in BERTHS for dx, z, size in crane],
)
for color in ((0.4, 0.08, 0.04), (0.05, 0.14, 0.3), (0.35, 0.25, 0.08), (0.3, 0.3, 0.3)):
    places = random.uniform((-330, QUAY + 16, 3), (330, QUAY + 45, 3), (45, 3))
    stacks = [(place, (12, 2.5, 2.6 * random.integers(1, 5))) for place in places]
    boxes(paint("Containers", color), stacks)

props.camera(EYE, target=(0, 0, 9), lens=45)
bpy.context.scene.frame_set(1 + round(TIME * bpy.context.scene.render.fps))
bpy.ops.drm_lights.bake(
    use_eye=True, eye=EYE, shininess=900, refine=True, refine_tolerance=0.1, refine_spacing=2
)
props.save("harbor", point_size=1.5, sky=1.3)
