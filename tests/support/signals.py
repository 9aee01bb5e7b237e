"""Real signal lights, built from their published numbers."""

import math

import drm_lights as drm

RED, GREEN = drm.InlineColor(color=(1, 0, 0)), drm.InlineColor(color=(0, 1, 0.3))
WHITE = drm.InlineColor()


def papi(slope=3.0, facing=-1):
    """West of a runway that is approached from the south. Unit 1 is the innermost."""
    return [
        drm.BlendDirectional(
            name=f"PAPI {number + 1}",
            location=(13.5 - 9 * number, 0, 0),
            direction=(0, facing, 0),
            lobe=drm.Lobe(horizontal_width=20, vertical_width=30),
            secondary=RED,
            upper_plane_angular_offset=slope + (minutes + 1.5) / 60,
            lower_plane_angular_offset=slope + (minutes - 1.5) / 60,
        )
        for number, minutes in enumerate((30, 10, -10, -30))
    ]


def sector(name, color, first, last, **fields):
    """Seen on the bearings from `first` to `last`, which run from the ship toward the light."""
    width = (last - first) % 360
    away = math.radians(first + width / 2 + 180)
    return drm.PyramidDirectional(
        name=name,
        direction=(math.sin(away), math.cos(away), 0),
        lobe=drm.Lobe(horizontal_width=width, vertical_width=10),
        primary=color,
        use_full_intensity=True,
        **fields,
    )


def ship():
    """Heading north. Each sidelight reaches 2 degrees past dead ahead."""
    return [
        sector("Masthead", WHITE, 67.5, 292.5, location=(0, 0, 8)),
        sector("Port", RED, 67.5, 182, location=(-4, 0, 4)),
        sector("Starboard", GREEN, 178, 292.5, location=(4, 0, 4)),
        sector("Stern", WHITE, 292.5, 67.5, location=(0, 0, 3)),
    ]
