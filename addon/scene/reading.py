"""The lights of a scene, as a core document in world meters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import bpy
from bpy.types import Collection, Object, Scene

from ...core.errors import located, unknown
from ...core.float32 import as_typed
from ...core.lights import Light, LightDocument
from ...core.lights.copies import Copies
from ...core.wording import counted, listed
from .carriers import carries_light
from .look_alikes import LocalLights, read_copies, read_named
from .native import from_native, is_convertible, is_native
from .strings import read_string
from .survey import Placement, Survey


@dataclass
class SceneLights:
    shared: LightDocument
    """The variables and color tables."""
    copies: Copies
    placements: list[Placement]
    """Where each light comes from."""
    notes: list[str]

    @cached_property
    def document(self) -> LightDocument:
        return self.shared.replace_unchecked({"lights": tuple(self.copies)})

    def resolved(self) -> Copies:
        return self.shared.resolve(self.copies)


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
    read, notes = read_copies, []
    if convert_native and natives and not carriers:
        read = _converted
        carriers = [placement for placement in natives if is_convertible(placement.source)]
        natives = [placement for placement in natives if not is_convertible(placement.source)]
        if carriers:
            converted = counted(len(carriers), "Blender light")
            notes.append(f"The scene has no DRM lights; converted {converted} on the fly")
    if natives:
        names = listed(placement.name for placement in natives)
        notes.append(f"Left out Blender lights that are not DRM lights: {names}")
    lights = placed_lights(survey, carriers, read)
    return SceneLights(shared_settings(survey.scene), lights, carriers, notes)


def light_set_collection(name: str) -> Collection:
    if name not in bpy.data.collections:
        raise unknown("collection", name, bpy.data.collections.keys())
    return bpy.data.collections[name]


def placed_lights(
    survey: Survey,
    placements: Sequence[Placement],
    read: Callable[[Sequence[Object], float], LocalLights] = read_copies,
) -> Copies:
    """The light of each placement, in world meters."""
    matrices = survey.all_to_meters(placements)
    matrices[:, :, :3] /= survey.unit  # the lights' own lengths are meters already
    lights, attached, strung = read([placement.source for placement in placements], survey.unit)
    names, parents = [placement.name for placement in placements], survey.parents
    # The objects named; else the parent; else the object itself if it has children; else none.
    groups = {name: (name,) for name in parents.values()}
    attachments: list[tuple[str, ...]] = [groups.get(parents.get(name, name), ()) for name in names]
    for index in attached:
        attachments[index] = _named(survey, placements[index]) or attachments[index]
    lights = lights.with_own(name=names, attached_to=attachments).transformed(matrices)
    strings = zip(strung, lights.pick(strung), strict=True)
    return lights.with_models(
        {i: _with_string(survey, placements[i], light) for i, light in strings}
    )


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


def _converted(objects: Sequence[Object], unit: float) -> LocalLights:
    return LocalLights(Copies([read_named(from_native, obj, unit) for obj in objects]))


def _with_string(survey: Survey, placement: Placement, light: Light) -> Light:
    evaluated = placement.source.evaluated_get(survey.depsgraph)
    with located(f'light "{placement.name}"'):
        linear = survey.to_meters(placement)[:, :3]
        return light.replace(string=read_string(evaluated, linear, survey.unit))


def _named(survey: Survey, placement: Placement) -> tuple[str, ...]:
    names = (
        survey.name_near(placement, item.object) if item.object else item.name
        for item in placement.source.drm_light.attached_to
    )
    return tuple(filter(None, names))
