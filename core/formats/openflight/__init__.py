"""OpenFlight, the format of image generators."""

from .reading import read_scene
from .writing import write_scene

__all__ = ["read_scene", "write_scene"]
