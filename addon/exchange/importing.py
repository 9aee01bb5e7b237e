"""What all imports share: a new collection, a way back, and a place for each light."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Collection, Context, Object

from ...core.formats.axes import frame_of
from ...core.lights import Light, LightDocument, Source
from ..scene.carriers import carries_light, new_carrier, write_light
from ..scene.modes import object_mode
from ..scene.units import meters_per_unit
from ..scene.writing import add_shared_settings, link_aggregates


class Host(NamedTuple):
    """The imported object at which a file has a light."""

    obj: Object | None = None
    is_carrier: bool = False
    """Whether the object stands for the light itself, rather than for its parent."""
    is_animated: bool = False


@contextmanager
def new_collection(context: Context, name: str) -> Iterator[Collection]:
    """An active collection to import into. A failure removes all that was added meanwhile."""
    scene, view_layer = context.scene, context.view_layer
    before, active_layer = _data_blocks(), view_layer.active_layer_collection
    selected, active = list(view_layer.objects.selected), view_layer.objects.active
    lists = [
        (items, len(items)) for items in (scene.drm_lights.variables, scene.drm_lights.color_tables)
    ]
    with object_mode(context):
        collection = bpy.data.collections.new(name)
        scene.collection.children.link(collection)
        view_layer.active_layer_collection = view_layer.layer_collection.children[collection.name]
        try:
            yield collection
        except BaseException:
            bpy.data.batch_remove(_data_blocks() - before)
            for items, count in lists:
                while len(items) > count:
                    items.remove(count)
            for obj in selected:
                obj.select_set(True)
            raise
        finally:
            view_layer.active_layer_collection = active_layer
            if active is not None:
                view_layer.objects.active = active


def place_lights(
    context: Context,
    document: LightDocument,
    hosts: Sequence[Host],
    objects: Mapping[str, Object],
    collection: Collection,
    spare: Sequence[Object] = (),
) -> dict[int, Object | None]:
    """Put each light on or under its host. `objects` says what names in `attached_to` stand for.

    `spare` objects go, as does an empty that stood for a light and cannot carry it. Returns what
    takes the place of each, by its `session_uid`.
    """
    add_shared_settings(document, context.scene)
    context.view_layer.update()
    unit, spare_set = meters_per_unit(context.scene), set(spare)
    parents = {obj.parent for obj in bpy.data.objects if obj not in spare_set}
    parents |= {host.obj for host in hosts if not host.is_carrier}
    for obj in spare:
        obj.name = f".{obj.session_uid}"  # frees the name
    homes = {obj: home for home in bpy.data.collections for obj in home.objects}
    carriers, replaced = [], {}
    for light, (host, is_carrier, is_animated) in zip(document, hosts, strict=True):
        is_scoping = host and (host.parent or host in parents) and _needs_the_root(light)
        if host and is_carrier and not is_scoping and _adopt(host, light, unit):
            carriers.append(host)
            continue
        home = homes.get(host, collection)
        is_bare = host and is_carrier and host.type == "EMPTY" and not is_animated
        if host and is_bare and host not in parents and host not in replaced:
            host.name = f".{host.session_uid}"  # frees the name
            carrier = replaced[host] = new_carrier(light, home, unit)
            host = host.parent
        else:
            carrier = new_carrier(light, home, unit)
        if host and host.matrix_world.determinant() and not _needs_the_root(light):
            carrier.parent, carrier.matrix_parent_inverse = host, host.matrix_world.inverted_safe()
        carriers.append(carrier)
    named = {light.name: obj for light, obj in zip(document, carriers, strict=True)}
    present = {obj.name_full: obj for obj in context.scene.objects if obj not in spare_set}
    given = {name: replaced.get(obj, obj) for name, obj in objects.items()}
    link_aggregates(carriers, present | named | given)
    for carrier in carriers:
        aggregates = carrier.drm_light.attached_to
        if carrier.parent and [item.object for item in aggregates] == [carrier.parent]:
            aggregates.clear()  # the parent is the default, and follows later changes
    heirs = {obj.session_uid: replaced.get(obj.parent, obj.parent) for obj in spare}
    heirs |= {obj.session_uid: carrier for obj, carrier in replaced.items()}
    bpy.data.batch_remove([*replaced, *spare])
    return heirs


def _adopt(obj: Object, light: Light, unit: float) -> bool:
    """Store the light on an object that stands and points as it does, and so keep its animation."""
    if light.string is not None or carries_light(obj):
        return False
    frame, matrix = frame_of(light), np.array(obj.matrix_world, np.float64)
    scales = np.linalg.norm(matrix[:3, :3], axis=0)
    if not (
        scales.min() > 0
        and np.allclose(matrix[:3, :3] / scales, frame[:3, :3], rtol=0, atol=2e-5)
        and np.allclose(matrix[:3, 3] * unit, frame[:3, 3], rtol=1e-6, atol=1e-5)
    ):
        return False
    is_even = np.ptp(scales) < 1e-5 * scales.max()
    if not is_even and (light.behaviors or not np.allclose(light.vertical_axis, frame[:3, 1])):
        return False  # a leaning axis or a line of travel would be skewed
    scale = 1.0 if abs(scales.max() - 1) < 1e-5 else scales.max()
    write_light(obj, light.transformed((np.linalg.inv(frame) / scale).tolist()), unit)
    if obj.type == "EMPTY":
        obj.empty_display_type, obj.empty_display_size = "SPHERE", 0.25 / unit
    return True


def _needs_the_root(light: Light) -> bool:
    """Whether a parent would narrow the light's scope."""
    return (
        isinstance(light, Source)
        and not light.attached_to
        and (
            light.apply_to_children
            or light.override_positional_lights
            or light.override_infinite_lights
        )
    )


def _data_blocks() -> set[ID]:
    groups: Any = (p for p in bpy.data.bl_rna.properties if p.type == "COLLECTION")
    return {block for group in groups for block in getattr(bpy.data, group.identifier)}
