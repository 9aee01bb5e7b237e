"""A harbor at night: a sector light, a buoyed channel, ships, and a floodlit container quay.

python examples/harbor.py [FOLDER]

The eye is at sea, south of the entrance. The streaks on the water are baked highlights.
"""

import bpy
import models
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

# The scenery
concrete = paint("Concrete", (0.3, 0.29, 0.28))
models.water(EYE)
models.light_tower(*LIGHTHOUSE, 31, models.WHITE)
models.light_tower(*PIERHEAD, 14, models.GREEN)
for line in MOLES:
    props.tube(concrete, [((x, y, -2), 5) for x, y, _ in line])
for place, notation in BUOYS.items():
    models.buoy(*place, models.RED if " R" in notation else models.GREEN)
for measures in SHIPS.values():
    models.ship(*measures)
offices = [
    ((x, random.uniform(750, 1000), 3), (30, 20, random.uniform(12, 50)))
    for x in range(-520, 520, 55)
]
boxes(concrete, [((0, QUAY + 350, -1), (2400, 700, 4)), *offices])
props.windows(offices, lit=0.25)
models.container_yard(BERTHS, QUAY + 10)
props.posts(lights)
props.hills(*HILLS)

props.camera(EYE, target=(0, 0, 9), lens=45)
bpy.context.scene.frame_set(1 + round(TIME * bpy.context.scene.render.fps))
bpy.ops.drm_lights.bake(
    use_eye=True, eye=EYE, shininess=900, refine=True, refine_tolerance=0.1, refine_spacing=2
)
props.save("harbor", point_size=1.5, sky=1.3)
