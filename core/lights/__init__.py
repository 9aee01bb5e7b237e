"""What a light is: its classes, their fields, and the rules of scope."""

from .behaviors import BEHAVIOR_CLASSES, Behavior, Flashing, Moving, Rotating, Strobing, Twinkling
from .classes import LIGHT_CLASSES
from .colors import ColorIndex, InlineColor
from .document import LightDocument, Lights
from .light import Light, Lobe
from .points import BlendDirectional, ConeDirectional, LightPoint, Omni, PyramidDirectional, Volume
from .sources import Infinite, Positional, Source, Spot, VrmlSpot
from .strings import LightString

__all__ = [
    "BEHAVIOR_CLASSES",
    "LIGHT_CLASSES",
    "Behavior",
    "BlendDirectional",
    "ColorIndex",
    "ConeDirectional",
    "Flashing",
    "Infinite",
    "InlineColor",
    "Light",
    "LightDocument",
    "LightPoint",
    "LightString",
    "Lights",
    "Lobe",
    "Moving",
    "Omni",
    "Positional",
    "PyramidDirectional",
    "Rotating",
    "Source",
    "Spot",
    "Strobing",
    "Twinkling",
    "Volume",
    "VrmlSpot",
]
