"""100 km of highway on a curved Earth, where every lamp points down its own vertical.

python examples/highway.py highway.json

With one direction for all, the lamps at the ends would lean by 0.45 degrees.
"""

import sys

import numpy as np

import drm_lights as drm

EARTH_RADIUS = 6_371_000
LENGTH, SPACING, POLE_HEIGHT = 100_000, 50, 12

# The road runs east along a great circle. Its middle is the origin, and its ends lie 196 m lower.
angles = np.arange(-LENGTH / 2, LENGTH / 2 + 1, SPACING) / EARTH_RADIUS
up = np.column_stack([np.sin(angles), np.zeros_like(angles), np.cos(angles)])

highway = drm.ConeDirectional(
    name="Highway",
    lobe=drm.Lobe(horizontal_width=150, vertical_width=100),
    primary=drm.InlineColor(color=(1, 0.6, 0.15)),
    illuminates=True,
    string=drm.LightString(
        offsets=up * (EARTH_RADIUS + POLE_HEIGHT) - (0, 0, EARTH_RADIUS),
        directions=-up,
        vertical_axes=np.broadcast_to((0, 1, 0), up.shape),  # so the wide side follows the road
    ),
)

if __name__ == "__main__":
    drm.write_lights(highway, sys.argv[1] if sys.argv[1:] else "highway.json")
