"""The panel's settings, which a .blend file stores, and its results, which it does not."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import PropertyGroup

from ...core.lights.records import Record
from ...core.observing import Bearings, Elevations, GlidePath, Viewing
from ...core.observing.paths import PATH_CLASSES
from ..scene import bindings
from ..scene.properties import class_items

SHAPED = {path.CLASS: path for path in (GlidePath, Elevations, Bearings)}
"""The paths that numbers describe. Objects give the others."""


def _group(record: type[Record]) -> type[PropertyGroup]:
    members = {"__annotations__": bindings.declare([record], options=set())}
    return type(f"DRM_Observer{record.__name__}", (PropertyGroup,), members)


_GROUPS = {name: _group(record) for name, record in (SHAPED | {"viewing": Viewing}).items()}
_GROUPS["viewing"].__annotations__["visibility"].keywords.update(
    name="Visibility for Observer",
    description="The meteorological visibility in which Observe judges whether a lamp is too "
    "faint to see. At 0 none is. It changes neither the viewport nor pictures",
)


class DRM_Observer(PropertyGroup):
    version: IntProperty(options={"HIDDEN"})
    path_class: EnumProperty(
        name="Path",
        description="Where the eye goes",
        items=class_items(PATH_CLASSES),
        options=set(),
    )
    eye_object: PointerProperty(
        name="Eye", description="Where the eye is; the camera if empty", type=bpy.types.Object
    )
    center: PointerProperty(
        name="Center",
        description="What the eye looks at; the middle of the lamps if empty",
        type=bpy.types.Object,
    )
    curve: PointerProperty(
        name="Curve",
        description="What the eye follows",
        type=bpy.types.Object,
        poll=lambda _, obj: obj.type == "CURVE",
    )
    only: StringProperty(
        name="Only",
        description="A name with * and ? as wildcards, and [3] or [1..10] for lamps; all if empty",
    )
    use_terrain: BoolProperty(
        name="Terrain",
        description="Let whatever casts shadows hide lamps",
        default=True,
        options=set(),
    )
    expectations: StringProperty(
        name="File",
        description="A JSON file that says what ought to be seen",
        subtype="FILE_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set(),
    )


DRM_Observer.__annotations__ |= {name: PointerProperty(type=g) for name, g in _GROUPS.items()}


class DRM_ObservedStretch(PropertyGroup):
    """Its `name` is the lamp's."""

    state: StringProperty()
    place: StringProperty()
    intensity: StringProperty()
    swatch: FloatVectorProperty(subtype="COLOR_GAMMA")


class DRM_Verdict(PropertyGroup):
    failure: StringProperty()


class DRM_ObserverResults(PropertyGroup):
    summary: StringProperty()
    stretches: CollectionProperty(type=DRM_ObservedStretch)
    active_stretch: IntProperty(name="Stretch")
    score: StringProperty()
    verdicts: CollectionProperty(type=DRM_Verdict)
    active_verdict: IntProperty(name="Expectation")


def _forget_results(*_: Any) -> None:
    results = bpy.context.window_manager.drm_observed
    results.stretches.clear()
    results.verdicts.clear()


CLASSES = (*_GROUPS.values(), DRM_Observer, DRM_ObservedStretch, DRM_Verdict, DRM_ObserverResults)
PROPERTIES = (
    (bpy.types.Scene, "drm_observer", PointerProperty(type=DRM_Observer)),
    (bpy.types.WindowManager, "drm_observed", PointerProperty(type=DRM_ObserverResults)),
)
HANDLERS = (("load_post", _forget_results),)
