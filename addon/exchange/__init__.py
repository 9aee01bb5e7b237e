"""Opening and saving whole scenes, in every format."""

MODULES = ("gltf_hooks",)
