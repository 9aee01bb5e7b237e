"""Cones, lobes and their handles in the viewport."""
