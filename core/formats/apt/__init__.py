"""Airports from the apt.dat files of X-Plane and FlightGear."""

from .reading import read_scene

__all__ = ["read_scene"]
