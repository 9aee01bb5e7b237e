"""The settings of the active light."""

from typing import Any

from bpy.types import Context, Object, UILayout

from ...core.errors import InputError
from ...core.inspection.scope import describe_scope
from ...core.lights import BEHAVIOR_CLASSES, LIGHT_CLASSES, Light, Rotating
from ...core.lights.control import is_on
from ...core.wording import counted
from ..scene.carriers import carries_light, read_light
from ..scene.reading import shared_settings
from ..scene.units import meters_per_unit
from ..scene.watch import Watch, watched
from .fields import draw_section, sections
from .pattern_icons import draw_pattern
from .places import in_properties, in_sidebar, sub_panel
from .presets import DRM_LIGHTS_PT_presets
from .shared_panels import remove_button
from .text import paragraph, problem

_FIRST_SECTIONS = ("Color", "Lobe", "Volume", "Plane", "Intensity", "Attenuation")
_CLOSED_SECTIONS = ("Rendering", "Scope")


class LightSettings:
    bl_label = "Light"
    layout: UILayout

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.area.type == "VIEW_3D" or context.object is not None

    def draw_header_preset(self, context: Context) -> None:
        if carries_light(context.object):
            DRM_LIGHTS_PT_presets.draw_panel_header(self.layout)

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, context.object
        # As in Blender's own sidebar tabs, there is no room for the keyframe dots.
        layout.use_property_split = True
        layout.use_property_decorate = context.area.type == "PROPERTIES"
        if context.area.type == "VIEW_3D" and not carries_light(obj):
            layout.menu("DRM_LIGHTS_MT_add", text="Add Light", icon="ADD")
        if obj is not None:
            layout.prop(obj.drm_light, "light_class")
        if carries_light(obj):
            _draw_light(layout, context, obj)


def _draw_light(layout: UILayout, context: Context, obj: Object) -> None:
    settings, watch = obj.drm_light, watched(context)
    record = LIGHT_CLASSES[settings.light_class]
    light, error = _current(context, watch, obj)
    unused = light.unused_fields() if light else set()
    row = layout.row()
    row.active = not settings.control
    row.prop(settings, "active_light_value", text="On")
    if error:
        problem(layout, error)
    elif light and light.active_light_value and (dark := light.why_dark()):
        paragraph(layout, f"It has no effect: {dark}", "INFO")

    first = [section for section in _FIRST_SECTIONS if section in sections(record)]
    for section in dict.fromkeys([*first, *sections(record)]):
        if body := sub_panel(layout, section, section in _CLOSED_SECTIONS):
            draw_section(body, settings, record, section, unused)
            if section == "Scope":
                _draw_attachments(body, obj)
    if body := sub_panel(layout, "Behaviors", closed=True):
        _draw_behaviors(body, settings)
    if body := sub_panel(layout, "Control Link", closed=True):
        _draw_control(body, context, settings)
    can_be_string = obj.type in ("MESH", "CURVE") or settings.string_mode != "SINGLE"
    if can_be_string and (body := sub_panel(layout, "String", closed=True)):
        _draw_string(body, settings, light if obj.name_full in watch.entries else None)
    if light and (body := sub_panel(layout, "Pattern", closed=True)):
        draw_pattern(body, light)

    paragraph(layout, scope_in_words(watch, obj.name_full), "OUTLINER")
    column = layout.column(align=True)
    column.operator("drm_lights.select_lit", icon="RESTRICT_SELECT_OFF")
    column.operator("drm_lights.copy_to_selected", icon="DUPLICATE")


def _current(context: Context, watch: Watch, obj: Object) -> tuple[Light | None, str]:
    """The resolved light, or else what is wrong with it."""
    if entry := watch.entries.get(obj.name_full):
        return entry.light, entry.cause
    try:
        hidden = read_light(obj, meters_per_unit(context.scene))
        return shared_settings(context.scene).replace(lights=(hidden,)).resolved()[0], ""
    except InputError as error:
        return None, str(error).removeprefix("light 1: ")


class _Described:
    key: object = None
    words = ""


def scope_in_words(watch: Watch, name: str) -> str:
    if name not in watch.entries:
        return "It is hidden in the viewport or disabled in renders"
    if (light := watch.entries[name].light) is None:
        return ""
    last = watch.kept(_Described)
    if last.key != (key := (watch.revision, name)):
        lights = watch.lights()
        index = next(index for index, other in enumerate(lights) if other is light)
        last.key, last.words = key, describe_scope(lights, index, watch.survey.parents)
    return last.words


def _draw_attachments(layout: UILayout, obj: Object) -> None:
    column = layout.column(align=True)
    column.use_property_decorate = False
    for index, item in enumerate(obj.drm_light.attached_to):
        row = column.row(align=True)
        row.prop(item, "object", text=" " if index else "Attached To", placeholder=item.name)
        remove_button(row, "detach", index=index)
    if not obj.drm_light.attached_to and obj.parent:
        paragraph(layout, f"Attached to its parent, {obj.parent.name}")
    layout.operator("drm_lights.attach", icon="ADD")


def _draw_behaviors(layout: UILayout, settings: Any) -> None:
    for index, behavior in enumerate(settings.behaviors):
        box = layout.box()
        row = box.row(align=True)
        row.use_property_split = False
        row.prop(behavior, "behavior_class", text="")
        remove_button(row, "remove_behavior", index=index)
        if record := BEHAVIOR_CLASSES.get(behavior.behavior_class):
            draw_section(box.column(), behavior, record, "")
        if record is Rotating:
            box.prop(settings, "axis_lean")
    layout.operator_menu_enum("drm_lights.add_behavior", "behavior_class", icon="ADD")


def _draw_control(layout: UILayout, context: Context, settings: Any) -> None:
    expression = settings.control
    row = layout.row()
    row.use_property_split = False
    try:
        variables = shared_settings(context.scene).variables
        if expression:
            paragraph(layout, f"The light is {'on' if is_on(expression, variables) else 'off'} now")
        elif not variables:
            paragraph(layout, "Add a variable in the Variables panel first")
    except InputError as error:
        row.alert = True
        problem(layout, error)
    row.prop(settings, "control", text="", placeholder="time_of_day >= 18")


def _draw_string(layout: UILayout, settings: Any, light: Light | None) -> None:
    layout.prop(settings, "string_mode")
    column = layout.column()
    column.active = settings.string_mode != "SINGLE"
    row = column.row()
    row.active = settings.string_mode == "CURVE"
    row.prop(settings, "string_spacing")
    column.prop(settings, "string_aim")
    row = column.row()
    row.active = bool(settings.behaviors)
    row.prop(settings, "string_phase_step")
    if light and light.string is not None:
        layout.label(text=counted(light.lamp_count, "lamp"), icon="LIGHT_POINT")


CLASSES = (in_sidebar(LightSettings, "light"), in_properties(LightSettings, "light", "object"))
