"""What a scene gives an observer besides its lights: terrain, places and curves."""

from contextlib import ExitStack
from typing import TYPE_CHECKING

import numpy as np
from bpy.types import Context, Object
from numpy.typing import NDArray

from ...core.errors import InputError, located, unknown
from ...core.lights.fields import Triple
from ...core.observing import Polyline
from ..bake.stand_ins import generated_objects, unmuted
from ..scene.strings import polylines
from ..scene.survey import Survey
from ..scene.units import meters_per_unit
from ..scene.visibility import as_rendered, set_until_exit

if TYPE_CHECKING:
    from ...core.rays import Casters


def terrain_of(context: Context) -> "Casters":
    """Everything that would cast a shadow in a bake."""
    from ..bake.casters import scene_casters

    generated = generated_objects(context.scene)
    with unmuted(context.scene), as_rendered(context):
        return scene_casters(Survey(context, generated))


def place_of(context: Context, obj: Object) -> Triple:
    with ExitStack() as stack:
        x, y, z = _to_meters(context, _evaluated(context, obj, stack))[:, 3].tolist()
    return x, y, z


def curve_named(context: Context, name: str) -> Polyline:
    curves = {obj.name: obj for obj in context.scene.objects if obj.type == "CURVE"}
    if name not in curves:
        raise unknown("curve", name, curves)
    return curve_of(context, curves[name])


def curve_of(context: Context, obj: Object) -> Polyline:
    with located(f'curve "{obj.name}"'), ExitStack() as stack:
        evaluated = _evaluated(context, obj, stack)
        matrix = _to_meters(context, evaluated)
        splines = polylines(evaluated, matrix[:, :3])
        if len(splines) != 1:
            raise InputError(f"an eye can follow one spline, but it has {len(splines)}")
        return Polyline(points=(splines[0] + matrix[:, 3]).tolist())


def _evaluated(context: Context, obj: Object, stack: ExitStack) -> Object:
    """A guide is often hidden, and Blender does not evaluate what is disabled in viewports."""
    for item in (obj, *obj.users_collection):
        set_until_exit(stack, item, "hide_viewport", False)
    return obj.evaluated_get(context.evaluated_depsgraph_get())


def _to_meters(context: Context, obj: Object) -> NDArray[np.float64]:
    return np.array(obj.matrix_world, np.float64)[:3] * meters_per_unit(context.scene)
