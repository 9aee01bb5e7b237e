"""The live preview and false color. Both draw over the meshes, and write nothing to them."""

MODULES = ("properties", "drawing")
