"""Lights as a camera sees them: in the viewport, in pictures, and in Cycles and EEVEE."""

MODULES = ("properties", "viewport", "following", "operators", "panels")
