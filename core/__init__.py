"""The light models, their compiled evaluation and their file formats. None needs Blender."""
