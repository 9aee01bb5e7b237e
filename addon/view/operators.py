"""Taking pictures, and adding and removing render lights."""

from contextlib import closing
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, Operator

from ...core.errors import InputError
from ...core.viewing.camera import Camera
from ...core.viewing.shots import Shot
from ...core.wording import counted
from ..bake.display import baked_attributes, show_colors
from ..scene.units import meters_per_unit
from ..ui.jobs import Job, Steps
from ..ui.operator import Reporting
from . import following
from .viewport import view_camera

_PICTURE = "drm_picture"  # marks images that a newer picture may replace on screen
_NIGHT_SKY = (0.003, 0.006, 0.016)
_UNLIT_GROUND = (0.02, 0.022, 0.03)


class DRM_LIGHTS_OT_render(Job, Operator):
    """Save a PNG of the baked scene with its light points, as the camera or this view sees them"""

    bl_idname = "drm_lights.render"
    bl_label = "Render DRM Lights"
    bl_options = set[str]()  # nothing to undo or redo

    filepath: StringProperty(name="File Path", subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.png", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    animation: BoolProperty(
        name="Animation",
        description="Write each frame of the playback range, with its number in place of ####",
        options={"SKIP_SAVE"},
    )
    use_view: BoolProperty(
        name="Current View",
        description="Look from the viewport, not from the scene's camera",
        options={"SKIP_SAVE", "HIDDEN"},
    )

    def invoke(self, context: Context, event: Event) -> Any:
        self.filepath = self.filepath or "night.png"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> Any:
        self._written: list[Path] = []
        self._camera = self._view(context)
        return super().execute(context)

    def steps(self, context: Context) -> Steps:
        from .rendering import scene_frames

        if not self.filepath:
            raise InputError("Give the picture a file name")
        scene = context.scene
        path = Path(bpy.path.ensure_ext(bpy.path.abspath(self.filepath), ".png"))
        numbers = range(scene.frame_start, scene.frame_end + 1, scene.frame_step)
        shot = Shot(frames=numbers if self.animation else None)
        with closing(scene_frames(context, path, shot, {}, self._camera)) as frames:
            for frame in frames:
                self._written.append(frame.path)
                yield len(self._written) / (len(numbers) if self.animation else 1)
        self.report({"INFO"}, f"Wrote {self._pictures()}")
        if self.options.is_invoke and not bpy.app.background:
            _show(context, self._written[-1])

    def outcome_if_canceled(self) -> str:
        return f"it wrote {self._pictures()}"

    def _pictures(self) -> str:
        where = f" to {self._written[-1].parent}" if self._written else ""
        return counted(len(self._written), "picture") + where

    def _view(self, context: Context) -> Camera | None:
        area = context.area
        if not (self.use_view and area and area.type == "VIEW_3D"):
            return None
        region = [region for region in area.regions if region.type == "WINDOW"][-1]
        if region.data.view_perspective == "CAMERA":
            return None
        size = region.width, region.height
        return view_camera(region.data, size, meters_per_unit(context.scene))


def _show(context: Context, path: Path) -> None:
    """Open a picture where Blender shows its own renders."""
    bpy.ops.render.view_show("INVOKE_DEFAULT")
    image: Any = bpy.data.images.load(str(path), check_existing=True)
    image.reload()
    image[_PICTURE] = True
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            space = area.spaces.active
            if area.type == "IMAGE_EDITOR" and space.mode == "VIEW":
                shown = space.image
                if shown is None or shown.source == "VIEWER" or _PICTURE in shown:
                    space.image = image


class DRM_LIGHTS_OT_night_view(Operator):
    """Show baked colors under a dark sky in this viewport, out to the horizon"""

    bl_idname = "drm_lights.night_view"
    bl_label = "Night View"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.area and context.area.type == "VIEW_3D")

    def execute(self, context: Context) -> Any:
        space, unit = context.space_data, meters_per_unit(context.scene)
        space.shading.type = "SOLID"
        if baked_attributes(context.scene):
            show_colors()
        else:  # Blender draws a mesh without colors white
            space.shading.color_type, space.shading.light = "SINGLE", "FLAT"
            space.shading.single_color = _UNLIT_GROUND
        space.shading.background_type, space.shading.background_color = "VIEWPORT", _NIGHT_SKY
        space.clip_start = max(space.clip_start, 0.5 / unit)
        space.clip_end = max(space.clip_end, 50_000 / unit)
        return {"FINISHED"}


class DRM_LIGHTS_OT_add_render_lights(Reporting, Operator):
    """Let DRM sources shine in Cycles as they bake, and in EEVEE as the nearest Blender light"""

    bl_idname = "drm_lights.add_render_lights"
    bl_label = "Add Render Lights"

    def run(self, context: Context) -> None:
        count, differences = following.start(context)
        self.report({"INFO"}, f"The scene has {counted(count, 'render light')}")
        self.warn(differences)


class DRM_LIGHTS_OT_remove_render_lights(Reporting, Operator):
    """Remove the lights that were generated for Cycles and EEVEE"""

    bl_idname = "drm_lights.remove_render_lights"
    bl_label = "Remove Render Lights"

    def run(self, context: Context) -> None:
        self.report({"INFO"}, f"Removed {counted(following.stop(context.scene), 'render light')}")


CLASSES = (
    DRM_LIGHTS_OT_render,
    DRM_LIGHTS_OT_night_view,
    DRM_LIGHTS_OT_add_render_lights,
    DRM_LIGHTS_OT_remove_render_lights,
)
