"""The shape of each light class."""

from .. import lights
from ..lights import Light
from . import points, sources
from .shape import Shape

_SHAPES: dict[type[Light], type[Shape]] = {
    lights.Positional: sources.PositionalShape,
    lights.Spot: sources.SpotShape,
    lights.VrmlSpot: sources.VrmlSpotShape,
    lights.Infinite: sources.InfiniteShape,
    lights.ConeDirectional: points.ConeShape,
    lights.PyramidDirectional: points.PyramidShape,
    lights.BlendDirectional: points.BlendShape,
    lights.Volume: points.VolumeShape,
    lights.Omni: points.OmniShape,
}


def shape_of(light: Light) -> Shape:
    return _SHAPES[type(light)](light)
