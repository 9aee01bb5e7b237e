"""The lights of a scene, as a core document in world meters."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Collection, Object, Scene

from ...core.errors import InputError, unknown
from ...core.lights import Light, LightDocument, Source
from ...core.wording import counted, listed
from .carriers import carries_light, read_light
from .native import from_native, is_convertible, is_native
from .strings import read_string
from .survey import Placement, Survey
from .units import as_typed


@dataclass
class SceneLights:
    document: LightDocument
    placements: list[Placement]
    """Where each light of the document comes from."""
    notes: list[str]


def scene_lights(survey: Survey, convert_native: bool = True, light_set: str = "") -> SceneLights:
    """The DRM lights of the scene, or of the collection `light_set`.

    Where there are none, Blender's own lights are converted, if so asked.
    """
    placements = survey.placements
    if light_set:
        members = set(light_set_collection(light_set).all_objects)
        placements = [p for p in placements if p.source in members or p.owner in members]
    carriers, natives = [], []
    for placement in placements:
        if placement.is_object:
            if carries_light(placement.source):
                carriers.append(placement)
            elif is_native(placement.source):
                natives.append(placement)
    read, notes = read_light, []
    if convert_native and natives and not carriers:
        read = from_native
        carriers = [placement for placement in natives if is_convertible(placement.source)]
        natives = [placement for placement in natives if not is_convertible(placement.source)]
        if carriers:
            converted = counted(len(carriers), "Blender light")
            notes.append(f"The scene has no DRM lights; converted {converted} on the fly")
    if natives:
        names = listed(placement.name for placement in natives)
        notes.append(f"Left out Blender lights that are not DRM lights: {names}")
    lights = tuple(placed_lights(survey, carriers, read))
    return SceneLights(
        shared_settings(survey.scene).replace_unchecked({"lights": lights}), carriers, notes
    )


def light_set_collection(name: str) -> Collection:
    if name not in bpy.data.collections:
        raise unknown("collection", name, bpy.data.collections.keys())
    return bpy.data.collections[name]


def placed_lights(
    survey: Survey,
    placements: Iterable[Placement],
    read: Callable[[Object, float], Light] = read_light,
) -> list[Light]:
    """The light of each placement, in world meters."""
    unit, with_children = survey.unit, set(survey.parents.values())
    lights = []
    for placement in placements:
        source, settings = placement.source, placement.source.drm_light
        matrix = placement.matrix
        rows = matrix[0][:], matrix[1][:], matrix[2][:]
        if unit != 1:
            rows = tuple((*row[:3], row[3] * unit) for row in rows)
        changes: dict[str, Any] = {"name": placement.name}
        try:
            light = read(source, unit)
            if isinstance(light, Source):
                changes["attached_to"] = _aggregates(survey, placement, settings, with_children)
            light = light.replace_unchecked(light.transformed_fields(rows) | changes)
            if settings.string_mode != "SINGLE":
                linear = survey.to_meters(placement)[:, :3]
                string = read_string(source.evaluated_get(survey.depsgraph), linear, unit)
                light = light.replace(string=string)
        except InputError as error:
            raise InputError(f'light "{placement.name}": {error}') from None
        lights.append(light)
    return lights


def shared_settings(scene: Scene) -> LightDocument:
    """A document with the scene's variables and color tables, and no lights."""
    settings = scene.drm_lights
    return LightDocument(
        variables={variable.name: as_typed(variable.value) for variable in settings.variables},
        color_tables={
            table.name: tuple(tuple(map(as_typed, entry.color)) for entry in table.colors)
            for table in settings.color_tables
        },
    )


def _aggregates(
    survey: Survey, placement: Placement, settings: Any, with_children: set[str]
) -> tuple[str, ...]:
    """The objects named; else the parent; else the object itself if it has children; else none."""
    if settings.attached_to:
        names = (
            survey.name_near(placement, item.object) if item.object else item.name
            for item in settings.attached_to
        )
        if named := tuple(filter(None, names)):
            return named
    if parent := survey.parents.get(placement.name):
        return (parent,)
    return (placement.name,) if placement.name in with_children else ()
