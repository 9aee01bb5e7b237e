"""File formats that need no Blender."""
