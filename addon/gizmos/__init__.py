"""Cones, lobes and their handles in the viewport."""

MODULES = ("settings", "overlay", "dragging", "aiming", "handles")
