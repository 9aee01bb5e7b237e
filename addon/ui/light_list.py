"""The list of the scene's lights."""

from fnmatch import fnmatchcase
from typing import Any

import bpy
import numpy as np
from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Object, Operator, UILayout, UIList, WindowManager

from ...core.errors import InputError, unknown
from ...core.lights import LIGHT_CLASSES
from ...core.wording import counted
from ..preview.properties import NO_SOLO
from ..scene import arrays
from ..scene.carriers import carries_light
from ..scene.objects import activate
from ..scene.watch import watched
from .light_operators import class_icon
from .listing import Listing
from .operator import Reporting
from .places import in_properties, in_sidebar


class Rows:
    """Which of the scene's objects match the search. Kept, because there may be thousands."""

    def __init__(self) -> None:
        self.flags: list[int] = []
        self.order: list[int] = []
        self.shown = self.total = 0
        self._key: tuple[Any, ...] = ()
        self._classes: dict[int, str] = {}
        self._revision = 0

    def update(self, context: Context) -> None:
        objects, watch = context.scene.objects, watched(context)
        search = context.window_manager.drm_light_search.casefold()
        changes, self._revision = watch.changes_since(self._revision), watch.revision
        key = search, arrays.read(objects, "session_uid", dtype=np.int32).tobytes()
        edited = (watch.entries[n].placement.source for n in changes.lights if n in watch.entries)
        if key == self._key and not (changes.hierarchy or any(map(self._has_other_class, edited))):
            return
        self._key, names = key, [name.casefold() for name in objects.keys()]  # noqa: SIM118
        self._classes = {obj.session_uid: obj.drm_light.light_class for obj in objects}
        classes = list(map(LIGHT_CLASSES.get, self._classes.values()))
        self.flags = [
            _SHOWN if record and fnmatchcase(f"{name} {record.LABEL.lower()}", f"*{search}*") else 0
            for name, record in zip(names, classes, strict=True)
        ]
        self.order = np.argsort(np.argsort(names, kind="stable")).tolist()
        self.shown, self.total = self.flags.count(_SHOWN), len(classes) - classes.count(None)

    def _has_other_class(self, obj: Object) -> bool:
        now = obj.drm_light.light_class
        return bool(self._classes.get(obj.session_uid, now) != now)


_SHOWN = 1 << 30  # the value of UIList.bitflag_filter_item


def listed_rows(context: Context) -> Rows:
    rows = watched(context).kept(Rows)
    rows.update(context)
    return rows


class DRM_LIGHTS_UL_lights(Listing, UIList):
    def filter_items(self, context: Context, data: Any, name: str) -> tuple[list[int], list[int]]:
        rows = listed_rows(context)
        return rows.flags, rows.order

    def draw_filter(self, context: Context, layout: UILayout) -> None:
        layout.prop(self, "use_filter_sort_reverse", text="Reverse Order")

    def draw_row(self, context: Context, layout: UILayout, obj: Object) -> None:
        settings = obj.drm_light
        row, solo = layout.row(align=True), context.window_manager.drm_preview.solo
        row.active = solo in (NO_SOLO, obj.session_uid)
        entry = watched(context).entries.get(obj.name_full)
        record = LIGHT_CLASSES.get(settings.light_class)
        icon = class_icon(record) if record and not (entry and entry.error) else "ERROR"
        row.prop(obj, "name", text="", emboss=False, icon=icon)
        icon = "SOLO_ON" if solo == obj.session_uid else "SOLO_OFF"
        row.operator("drm_lights.solo", text="", icon=icon, emboss=False).light = obj.name_full
        if settings.control:
            row.label(icon="DRIVER")
        else:
            icon = "OUTLINER_OB_LIGHT" if settings.active_light_value else "LIGHT"
            row.prop(settings, "active_light_value", text="", icon=icon, emboss=False)


class DRM_LIGHTS_OT_solo(Reporting, Operator):
    """Preview this light alone, or all again. No light is switched, and bakes are not affected"""

    bl_idname = "drm_lights.solo"
    bl_label = "Solo Light"
    bl_options = {"INTERNAL"}

    light: StringProperty(name="Light", description="The name of the light's object")

    def run(self, context: Context) -> None:
        objects = {obj.name_full: obj for obj in context.scene.objects}
        if self.light not in objects:
            raise unknown("object", self.light, objects)
        if not carries_light(obj := objects[self.light]):
            raise InputError(f"{self.light} carries no light")
        preview = context.window_manager.drm_preview
        preview.live = True
        preview.solo = NO_SOLO if preview.solo == obj.session_uid else obj.session_uid


class Lights:
    bl_label = "Scene Lights"
    bl_options = {"DEFAULT_CLOSED"}
    layout: UILayout

    def draw(self, context: Context) -> None:
        layout, manager = self.layout, context.window_manager
        row = layout.row(align=True)
        row.prop(manager, "drm_light_search", text="", icon="VIEWZOOM")
        row.menu("DRM_LIGHTS_MT_add", text="", icon="ADD")
        layout.template_list(
            "DRM_LIGHTS_UL_lights", "", context.scene, "objects", manager, "drm_light_row", rows=6
        )
        rows = watched(context).kept(Rows)  # the list has just brought them up to date
        total = counted(rows.total, "light")
        layout.label(text=total if rows.shown == rows.total else f"{rows.shown:,} of {total}")


def _active_row(manager: WindowManager) -> int:
    active = bpy.context.view_layer.objects.active
    return bpy.context.scene.objects.find(active.name) if carries_light(active) else -1


def _activate_row(manager: WindowManager, index: int) -> None:
    context = bpy.context
    obj = context.scene.objects[index]
    if context.mode == "OBJECT" and obj.name in context.view_layer.objects:
        activate(context, obj)


CLASSES = (
    DRM_LIGHTS_UL_lights,
    DRM_LIGHTS_OT_solo,
    in_sidebar(Lights, "lights"),
    in_properties(Lights, "lights", "scene"),
)
PROPERTIES = (
    (
        WindowManager,
        "drm_light_search",
        StringProperty(
            name="Search",
            description="List the lights whose name or class holds this; * stands for anything",
            options={"TEXTEDIT_UPDATE"},
        ),
    ),
    (
        WindowManager,
        "drm_light_row",
        IntProperty(name="Active Light", get=_active_row, set=_activate_row),
    ),
)
