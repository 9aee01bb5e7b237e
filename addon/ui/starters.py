"""The built-in presets: starting points to edit, not certified fixtures."""

from ...core.lights import (
    ConeDirectional,
    Flashing,
    Infinite,
    InlineColor,
    Light,
    Lobe,
    Omni,
    Positional,
    Rotating,
    Spot,
)

_RED, _GREEN = InlineColor(color=(1, 0, 0)), InlineColor(color=(0, 1, 0))

STARTERS: dict[str, Light] = {
    "Bulb": Positional(diffuse_color=(1, 0.7, 0.4), radius=15, quadratic_attenuation_factor=0.2),
    "Street Lamp": Spot(
        diffuse_color=(1, 0.55, 0.15),
        radius=40,
        quadratic_attenuation_factor=0.01,
        lobe=Lobe(horizontal_width=140, vertical_width=90),
        horizontal_drop_off_rate=1 / 70,
        vertical_drop_off_rate=1 / 45,
    ),
    "Floodlight": Spot(
        radius=120,
        quadratic_attenuation_factor=0.001,
        lobe=Lobe(horizontal_width=70, vertical_width=40),
        horizontal_drop_off_rate=0.02,
        vertical_drop_off_rate=0.03,
    ),
    "Moonlight": Infinite(
        ambient_color=(0.1, 0.12, 0.2), diffuse_color=(0.6, 0.7, 1), intensity=0.1
    ),
    "Two-Color Beam": ConeDirectional(
        secondary=_RED,
        has_plane=True,
        minimum_color_intensity=0.02,
        invisible_behind=True,
        lobe=Lobe(horizontal_width=60, vertical_width=30),
    ),
    "Two-Way Light": ConeDirectional(
        primary=_GREEN,
        secondary=_RED,
        use_full_intensity=True,
        lobe=Lobe(horizontal_width=180, vertical_width=180),
    ),
    "Rotating Beacon": ConeDirectional(
        lobe=Lobe(horizontal_width=10, vertical_width=20), behaviors=(Rotating(period=5),)
    ),
    "Flashing Red": Omni(primary=_RED, behaviors=(Flashing(period=2, duration=1),)),
}
