"""Blender objects to and from core lights and arrays."""
