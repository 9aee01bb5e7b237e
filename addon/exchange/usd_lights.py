"""DRM lights as UsdLux prims, and back. Brightness follows Blender's own factors."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ...core.errors import InputError
from ...core.formats.axes import pose_of
from ...core.formats.nearest import INVERSE_SQUARE, physical, unlimited_radius
from ...core.lights import Infinite, Positional, Source, VrmlSpot
from ...core.lights.colors import BLACK

LIGHT, NAME, LAYERS, SHARED = "drm:light", "drm:name", "drm:layers", "drm:shared"
"""The attributes that hold annotations."""

OBJECT_NAME = "userProperties:blender:object_name"
"""Where Blender's exporter keeps an object's exact name."""

_SPHERE = 4 * math.pi  # the intensity of a normalized sphere that bakes to 1 at one unit
_DISTANT = math.pi / 4
_LAMP_RADIUS = 0.05  # meters


def pxr() -> Any:
    """The USD library that comes with Blender."""
    if not bpy.app.build_options.usd:
        raise InputError("this Blender was built without USD")
    if hasattr(bpy.utils, "expose_bundled_modules"):
        bpy.utils.expose_bundled_modules()
    if not find_spec("pxr"):
        raise InputError("USD needs the module `pxr`, which this Blender lacks; use a newer one")
    import pxr.Gf
    import pxr.Sdf
    import pxr.Tf
    import pxr.Usd
    import pxr.UsdGeom
    import pxr.UsdLux
    import pxr.UsdUtils
    import pxr.Vt

    return pxr


@contextmanager
def usd_errors(what: str) -> Iterator[None]:
    """USD's own errors as `InputError`."""
    usd = pxr()
    try:
        yield
    except usd.Tf.ErrorException as error:
        cause = error.args[0].commentary.strip().splitlines()[0]
        raise InputError(f"{what}: {cause:.200}") from None


def inputs_of(nearest: Source, unit: float) -> tuple[str, dict[str, Any]]:
    """The type of prim for a light, and its `inputs:` in a stage of `unit` meters."""
    light = physical(nearest)
    inputs: dict[str, Any] = {"color": light.diffuse_color, "normalize": True}
    if isinstance(light, Infinite):
        return "DistantLight", inputs | {"intensity": light.intensity * _DISTANT, "angle": 0.53}
    inputs |= {"intensity": light.intensity * _SPHERE / unit**2, "radius": _LAMP_RADIUS / unit}
    if isinstance(light, VrmlSpot):
        inputs["shaping:cone:angle"] = light.cut_off_angle
        inputs["shaping:cone:softness"] = 1 - light.beam_width / light.cut_off_angle
    return "SphereLight", inputs


def read_inputs(prim: Any, time: Any) -> dict[str, Any]:
    """With the schema's defaults. Files from before 2021 have no `inputs:` in front."""
    inputs = {}
    for attribute in sorted(prim.GetAttributes(), key=lambda item: item.HasAuthoredValue()):
        if (value := attribute.Get(time)) is not None:
            inputs[attribute.GetName().removeprefix("inputs:")] = value
    return inputs


def from_inputs(
    kind: str, inputs: dict[str, Any], world: NDArray[np.float64], unit: float
) -> Source | None:
    """The light of a prim whose matrix gives meters, or None for a type that has no like."""
    color = np.array(inputs.get("color", (1, 1, 1)), np.float64)
    if inputs.get("enableColorTemperature"):
        color *= pxr().UsdLux.BlackbodyTemperatureAsRgb(inputs.get("colorTemperature", 6500))
    intensity = inputs.get("intensity", 1) * 2 ** min(inputs.get("exposure", 0), 64)
    fields = pose_of(world) | {
        f"{term}_color": (color * inputs.get(term, 1)).clip(0) for term in ("diffuse", "specular")
    }
    is_normalized = inputs.get("normalize", False)
    if kind.startswith("DomeLight"):
        fields["ambient_color"] = fields["diffuse_color"]
        fields |= {"diffuse_color": BLACK, "specular_color": BLACK}
        return Infinite(intensity=intensity, **fields)
    if kind == "DistantLight":
        disk = math.pi * math.sin(math.radians(min(inputs["angle"], 180)) / 2) ** 2
        return Infinite(
            intensity=intensity * (1 if is_normalized else disk or 1) / _DISTANT, **fields
        )
    radius = inputs.get("radius", 0)
    areas = {
        "SphereLight": 4 * math.pi * radius**2,
        "CylinderLight": 2 * math.pi * radius * inputs.get("length", 0),
        "DiskLight": math.pi * radius**2,
        "RectLight": inputs.get("width", 0) * inputs.get("height", 0),
    }
    if kind not in areas:
        return None
    is_flat = kind in ("DiskLight", "RectLight")
    if not is_normalized and areas[kind]:
        intensity *= areas[kind] * np.linalg.norm(world[:3, :2] / unit, axis=0).prod()
    # A flat lamp shows all of its area along its axis, a sphere a quarter.
    intensity *= unit**2 * (4 if is_flat else 1) / _SPHERE
    fields |= INVERSE_SQUARE | {
        "intensity": intensity,
        "radius": unlimited_radius(max(intensity, 0)),
    }
    outer = inputs.get("shaping:cone:angle", 180)
    inner = outer * (1 - inputs.get("shaping:cone:softness", 0))
    if outer >= 90 and is_flat:
        outer, inner = 90, 30  # a ramp that is near the cosine
    if outer > 90:
        return Positional(**fields)
    return VrmlSpot(cut_off_angle=max(outer, 0.001), beam_width=max(inner, 0.001), **fields)
