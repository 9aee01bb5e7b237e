"""The light models, their compiled evaluation and their file formats. Nothing here needs Blender."""
