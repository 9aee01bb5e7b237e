"""Presets of light settings. A saved one is a light document, so applying it runs no code."""

import re
from pathlib import Path

import bpy
from bl_ui.utils import PresetPanel
from bpy.props import StringProperty
from bpy.types import Context, Operator, Panel, WindowManager

from ...core.errors import InputError, located, unknown
from ...core.formats.document import read_lights, write_lights
from ...core.lights import Light, LightDocument
from ..scene.carriers import read_light
from ..scene.reading import shared_settings
from ..scene.units import meters_per_unit
from .editing import overwrite_light
from .light_operators import EditingLight, OnLight
from .operator import Reporting
from .starters import STARTERS

# How a light is wired into its scene is no part of a preset.
_WIRING = (
    "active_light_value",
    "control",
    "apply_to_children",
    "override_positional_lights",
    "override_infinite_lights",
)
_NOT_IN_FILE_NAMES = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^\.')


def _saved() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_folder().glob("*.json"))}


def _folder() -> Path:
    return Path(bpy.utils.user_resource("SCRIPTS", path="presets/drm_lights"))


def _preset(name: str) -> Light:
    """A saved preset hides a built-in one of its name."""
    if name not in (saved := _saved()):
        if name not in STARTERS:
            raise unknown("preset", name, STARTERS | saved)
        return STARTERS[name]
    document = read_lights(saved[name])
    with located(saved[name]):
        if len(document) != 1:
            raise InputError(f"a preset must hold one light, not {len(document)}")
        (light,) = document.resolved()
    return light.replace_unchecked({"attached_to": ()}) if hasattr(light, "attached_to") else light


def _wired(light: Light, wiring: object) -> Light:
    return light.replace(**{n: getattr(wiring, n) for n in _WIRING if n in light.FIELDS})


class DRM_LIGHTS_OT_apply_preset(EditingLight, Operator):
    """Give the light these settings. Its place, switch and scope stay"""

    bl_idname = "drm_lights.apply_preset"
    bl_label = "Apply Light Preset"

    name: StringProperty(name="Name", options={"HIDDEN"})

    def run(self, context: Context) -> None:
        light = _wired(_preset(self.name), context.object.drm_light)
        overwrite_light(context.object, light, meters_per_unit(context.scene))


class DRM_LIGHTS_OT_save_preset(OnLight, Operator):
    """Save the light's settings under this name"""

    bl_idname = "drm_lights.save_preset"
    bl_label = "Save Light Preset"
    bl_options = {"INTERNAL"}

    name: StringProperty(name="Name")

    def run(self, context: Context) -> None:
        name = _NOT_IN_FILE_NAMES.sub("_", " ".join(self.name.split()))
        if not name:
            raise InputError("The preset needs a name")
        if name.casefold() in map(str.casefold, _saved()):
            raise InputError(f'A preset "{name}" exists already; remove it first')
        light = read_light(context.object, meters_per_unit(context.scene))
        alone = shared_settings(context.scene).replace(lights=(_wired(light, type(light)()),))
        write_lights(LightDocument.of(alone.resolved()), _folder() / f"{name}.json")


class DRM_LIGHTS_OT_remove_preset(Reporting, Operator):
    """Delete this preset's file"""

    bl_idname = "drm_lights.remove_preset"
    bl_label = "Remove Light Preset"
    bl_options = {"INTERNAL"}

    name: StringProperty(name="Name")

    def run(self, context: Context) -> None:
        if self.name not in (saved := _saved()):
            raise unknown("saved preset", self.name, saved)
        with located(saved[self.name]):
            saved[self.name].unlink()


class DRM_LIGHTS_PT_presets(PresetPanel, Panel):
    bl_label = "DRM Light Presets"

    def draw(self, context: Context) -> None:
        layout, saved = self.layout, _saved()
        layout.emboss = "PULLDOWN_MENU"
        column = layout.column(align=True)
        for name in STARTERS | saved:
            row = column.row(align=True)
            row.operator("drm_lights.apply_preset", text=name, translate=False).name = name
            if name in saved:
                row.operator("drm_lights.remove_preset", text="", icon="REMOVE").name = name
        layout.separator()
        row = layout.row()
        field = row.row()
        field.emboss = "NORMAL"
        field.prop(context.window_manager, "drm_preset_name", text="")
        save = row.operator("drm_lights.save_preset", text="", icon="ADD")
        save.name = context.window_manager.drm_preset_name


CLASSES = (
    DRM_LIGHTS_OT_apply_preset,
    DRM_LIGHTS_OT_save_preset,
    DRM_LIGHTS_OT_remove_preset,
    DRM_LIGHTS_PT_presets,
)
PROPERTIES = (
    (
        WindowManager,
        "drm_preset_name",
        StringProperty(name="Name", description="The name of the new preset", default="New Preset"),
    ),
)
