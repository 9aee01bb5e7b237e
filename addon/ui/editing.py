"""Edits that must keep other things right: keyframes, and the lights that refer to what changes."""

import keyword
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

from bpy.types import ID, Object, Scene

from ...core.errors import InputError
from ...core.lights import LIGHT_CLASSES, Light
from ...core.lights.colors import Indexable
from ...core.wording import listed
from ..scene.animation import curve_lists
from ..scene.carriers import carries_light, write_light
from ..scene.objects import usable_objects

_COLOR_FIELDS = {
    name
    for record in LIGHT_CLASSES.values()
    for name, field in record.FIELDS.items()
    if isinstance(field, Indexable)
}


def remove_item(items: Any, index: int) -> None:
    """Remove an item with its keyframes and drivers, which Blender would hand to the next."""
    if not 0 <= index < len(items):
        raise InputError(f"There is no item {index}; the list has {len(items)}")
    paths = [item.path_from_id() for item in items]
    items.remove(index)
    removed = paths.pop(index)
    moves = {old: item.path_from_id() for old, item in zip(paths, items, strict=True)}
    _move_curves(items.id_data, moves | {removed: None})


def overwrite_light(obj: Object, light: Light, unit: float) -> None:
    """Give an object other settings. It keeps its attachments, and the lamps of its string."""
    settings = obj.drm_light
    attachments = [(item.name, item.object) for item in settings.attached_to]
    _move_curves(obj, {behavior.path_from_id(): None for behavior in settings.behaviors})
    write_light(obj, light, unit)
    for name, target in attachments:
        item = settings.attached_to.add()
        item.name, item.object = name, target


def unique_name(items: Any, wanted: str) -> str:
    numbered = (f"{wanted}_{number}" for number in range(2, len(items) + 3))
    return next(name for name in (wanted, *numbered) if name not in items)


def rename_variable(variable: Any, wanted: str) -> None:
    """Control links follow. The name is bent into one that they can spell."""
    scene, old = variable.id_data, variable.name
    name = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", wanted.strip()))  # as Python does
    name = name if name.isidentifier() and not keyword.iskeyword(name) else f"_{name}"
    if wanted.strip() and name != old:
        _rename(variable, scene.drm_lights.variables, name)
        for obj in _linked_to(scene, old):
            obj.drm_light.control = _word(old).sub(variable.name, obj.drm_light.control)


def remove_variable(scene: Scene, index: int) -> None:
    variables = scene.drm_lights.variables
    for variable in variables[index : index + 1]:
        _refuse_if_used(variable.name, _linked_to(scene, variable.name))
    remove_item(variables, index)


def rename_table(table: Any, wanted: str) -> None:
    scene, old = table.id_data, table.name
    if wanted and wanted != old:
        _rename(table, scene.drm_lights.color_tables, wanted)
        for obj, field in _indexing(scene, old):
            setattr(obj.drm_light, f"{field}_table", table.name)


def remove_table(scene: Scene, index: int) -> None:
    tables = scene.drm_lights.color_tables
    for table in tables[index : index + 1]:
        _refuse_if_used(table.name, [obj for obj, _ in _indexing(scene, table.name)])
    remove_item(tables, index)


def remove_color(table: Any, index: int) -> None:
    """Lights that use later entries keep their colors."""
    uses = [
        (obj, f"{field}_index", getattr(obj.drm_light, f"{field}_index"))
        for obj, field in _indexing(table.id_data, table.name)
    ]
    _refuse_if_used(f"Color {index}", [obj for obj, _, used in uses if used == index])
    remove_item(table.colors, index)
    for obj, name, used in uses:
        if used > index:
            setattr(obj.drm_light, name, used - 1)


def _rename(item: Any, items: Any, wanted: str) -> None:
    """The paths of keyframes hold the name."""
    old_path, item.name = item.path_from_id(), unique_name(items, wanted)
    _move_curves(item.id_data, {old_path: item.path_from_id()})


def _refuse_if_used(name: str, users: list[Object]) -> None:
    if users:
        raise InputError(f"{name} is still used by {listed(dict.fromkeys(o.name for o in users))}")


def _carriers(scene: Scene) -> Iterator[Object]:
    return filter(carries_light, usable_objects(scene))


def _word(name: str) -> re.Pattern[str]:
    return re.compile(rf"\b{re.escape(name)}\b")


def _linked_to(scene: Scene, variable: str) -> list[Object]:
    word = _word(variable)
    return [obj for obj in _carriers(scene) if word.search(obj.drm_light.control)]


def _indexing(scene: Scene, table: str) -> list[tuple[Object, str]]:
    """Each light and color field that names the table."""
    return [
        (obj, field)
        for obj in _carriers(scene)
        for field in _COLOR_FIELDS.intersection(LIGHT_CLASSES[obj.drm_light.light_class].FIELDS)
        if getattr(obj.drm_light, f"{field}_table") == table
    ]


def _move_curves(block: ID, moves: Mapping[str, str | None]) -> None:
    """Give the curves under each path the new one, or remove them for None."""

    def affected() -> list[tuple[Any, Any, str]]:
        return [
            (curves, curve, old)
            for curves in curve_lists(block)
            for curve in curves
            for old, new in moves.items()
            if old != new and curve.data_path.startswith(old + ".")
        ]

    if not affected():
        return
    animation = block.animation_data
    if (action := animation.action) and action.users - action.use_fake_user > 1:
        animation.action = action.copy()  # its other users keep their items
    for curves, curve, old in affected():
        if (new := moves[old]) is None:
            curves.remove(curve)
        else:
            curve.data_path = new + curve.data_path.removeprefix(old)
