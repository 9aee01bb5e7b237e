"""The list of light classes."""

from .light import Light
from .points import BlendDirectional, ConeDirectional, Omni, PyramidDirectional, Volume
from .sources import Infinite, Positional, Spot, VrmlSpot

# Files store a class's position here, so new classes go last.
LIGHT_CLASSES: dict[str, type[Light]] = {
    light_class.CLASS: light_class
    for light_class in (
        Positional,
        Spot,
        VrmlSpot,
        Infinite,
        ConeDirectional,
        PyramidDirectional,
        BlendDirectional,
        Volume,
        Omni,
    )
}
