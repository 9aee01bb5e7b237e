"""Adding vertices where a mesh is too coarse for its light."""

MODULES = ("operators",)
