"""Curves for an eye to follow."""

import bpy

from .scenes import add_object


def add_curve(name, points, **properties):
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions = "3D"
    spline = curve.splines.new("POLY")
    spline.points.add(len(points) - 1)
    for point, location in zip(spline.points, points, strict=True):
        point.co = (*location, 1)
    return add_object(name, curve, **properties)
