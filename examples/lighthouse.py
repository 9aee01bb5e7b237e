"""A lighthouse that is lit from dusk to dawn, and by day in fog.

python examples/lighthouse.py lighthouse.json
drm-lights observe lighthouse.json --bearings --any-time --set time_of_day=12 --set visibility=800
"""

import sys

import drm_lights as drm

LANTERN = {
    "location": (0, 0, 30),
    "direction": (0, 1, 0),
    "lobe": drm.Lobe(horizontal_width=4, vertical_width=8),
    "behaviors": [drm.Rotating(period=10)],
    "control": "time_of_day >= 18 or time_of_day < 6 or visibility < 5000",
}
WARM_WHITE = (1, 0.9, 0.7)

lighthouse = drm.LightDocument(
    variables={"time_of_day": 21, "visibility": 20_000},
    lights=[
        # The source lights the sea and the coast, and the light point is what a ship sees.
        drm.Spot(name="Beam", diffuse_color=WARM_WHITE, radius=5000, **LANTERN),
        drm.ConeDirectional(
            name="Lantern",
            primary=drm.InlineColor(color=WARM_WHITE),
            candela_value=110_000,  # a nominal range of 20 nautical miles
            **LANTERN,
        ),
    ],
)

if __name__ == "__main__":
    drm.write_lights(lighthouse, sys.argv[1] if sys.argv[1:] else "lighthouse.json")
