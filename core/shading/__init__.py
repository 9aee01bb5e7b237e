"""What lights compute. Importing this loads numba, so do it only when a value is needed."""

from .illumination import Shading, Surfaces
from .queries import illuminate, light_at, signal_at
from .rig import Rig

__all__ = ["Rig", "Shading", "Surfaces", "illuminate", "light_at", "signal_at"]
