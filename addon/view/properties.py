"""What a .blend file stores of views: `Scene.drm_view` and `Object.drm_native_light`."""

import bpy
from bpy.props import BoolProperty, PointerProperty
from bpy.types import PropertyGroup, Scene

from ...core.viewing.options import ViewOptions
from ..scene import bindings
from ..ui.redrawing import property_changed


class DRM_ViewOptions(PropertyGroup):
    pass


DRM_ViewOptions.__annotations__ = bindings.declare([ViewOptions], update=property_changed)
# In meters, so that the default is a clear night whatever the scene's unit.
DRM_ViewOptions.__annotations__["visibility"].keywords.update(
    name="Visibility in Pictures (m)",
    description="How far one sees through the air in the viewport and in rendered pictures. "
    "Less dims light points and hazes surfaces. The Observe panel does not use it",
    unit="NONE",
    precision=0,
    step=10_000,
)


class DRM_SceneView(PropertyGroup):
    options: PointerProperty(type=DRM_ViewOptions)
    show_points: BoolProperty(
        name="Show Light Points",
        description="Draw light points as each viewport's eye sees them",
        default=True,
        update=property_changed,
    )
    has_render_lights: BoolProperty(options={"HIDDEN"})
    locked_interface: BoolProperty(description="Render lights turned Lock Interface on")
    render_shadows: BoolProperty(
        name="Shadows",
        description="Let render lights cast shadows, which DRM lights do not",
        update=property_changed,
        options=set(),
    )


def view_options(scene: Scene) -> ViewOptions:
    return bindings.read(scene.drm_view.options, ViewOptions, 1)


CLASSES = (DRM_ViewOptions, DRM_SceneView)
PROPERTIES = (
    (bpy.types.Scene, "drm_view", PointerProperty(type=DRM_SceneView)),
    (
        bpy.types.Object,
        "drm_native_light",
        PointerProperty(
            type=bpy.types.Light, description="Its own data, while a render light shines for it"
        ),
    ),
)
