"""Meshes in, color attributes out."""
