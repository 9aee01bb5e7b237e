"""Putting core lights into a scene."""

from collections.abc import Iterable, Mapping

import bpy
from bpy.types import Collection, Object, Scene

from ...core.errors import InputError
from ...core.lights import LightDocument
from .animation import animation_curves
from .carriers import carries_light, new_carrier, write_light
from .native import from_native, is_convertible
from .reading import shared_settings
from .units import meters_per_unit


def add_document(
    document: LightDocument,
    scene: Scene,
    collection: Collection,
    objects: Mapping[str, Object] | None = None,
) -> list[Object]:
    """An object for each light. `objects` says what names in `attached_to` stand for."""
    add_shared_settings(document, scene)
    unit = meters_per_unit(scene)
    carriers = [new_carrier(light, collection, unit) for light in document]
    named = {light.name: obj for light, obj in zip(document, carriers, strict=True)}
    present = {obj.name_full: obj for obj in scene.objects}
    link_aggregates(carriers, present | named | dict(objects or {}))
    return carriers


def add_as_collection(document: LightDocument, scene: Scene, name: str) -> Collection:
    """`add_document` into a new collection of the scene."""
    add_shared_settings(document, scene)
    collection = bpy.data.collections.new(name)
    add_document(document, scene, collection)
    scene.collection.children.link(collection)
    return collection


def link_aggregates(carriers: Iterable[Object], objects: Mapping[str, Object]) -> None:
    """Point at the objects that lights name, so that renaming one keeps the scope."""
    for obj in carriers:
        for aggregate in obj.drm_light.attached_to:
            if aggregate.name in objects:
                aggregate.object, aggregate.name = objects[aggregate.name], ""


def add_shared_settings(document: LightDocument, scene: Scene) -> None:
    """Add the variables and color tables that the scene lacks. Its own values stay."""
    settings, present = scene.drm_lights, shared_settings(scene)
    present.merged(document.replace(lights=()))  # refuses tables that disagree
    for name, value in document.variables.items():
        if name not in present.variables:
            variable = settings.variables.add()
            variable.name, variable.value = name, value
    for name, colors in document.color_tables.items():
        if name not in present.color_tables:
            table = settings.color_tables.add()
            table.name = name
            for color in colors:
                table.colors.add().color = color


def set_variables(scene: Scene, values: Mapping[str, float]) -> None:
    """Give variables fixed values, muting any animation that would change them again."""
    shared_settings(scene).with_variables(values)  # refuses unknown names
    for name, value in values.items():
        variable = scene.drm_lights.variables[name]
        for curve in animation_curves(scene):
            if curve.data_path == variable.path_from_id("value"):
                curve.mute = True
        variable.value = value


def convert_native(objects: Iterable[Object], scene: Scene) -> list[Object]:
    """Give Blender's own lights the DRM light that matches them. Returns those converted."""
    unit = meters_per_unit(scene)
    natives = [
        obj for obj in objects if is_convertible(obj) and not carries_light(obj) and not obj.library
    ]
    if not natives:
        raise InputError("There are no point, spot or sun lights to convert")
    for obj, light in [(obj, from_native(obj, unit)) for obj in natives]:
        write_light(obj, light, unit)
    return natives
