"""X3D, in its XML and Classic encodings, and VRML97."""

from .reading import read_scene
from .writing import SUFFIXES, write_scene

__all__ = ["SUFFIXES", "read_scene", "write_scene"]
