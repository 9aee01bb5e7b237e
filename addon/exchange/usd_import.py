"""USD through Blender's importer, with the lights read from the stage itself."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Collection, Context, Object

from ...core.errors import InputError, located
from ...core.formats import annotations
from ...core.formats.nearest import nearest
from ...core.formats.punctual import Z_UP_FROM_Y_UP
from ...core.lights import Light, LightDocument, Positional
from ...core.wording import listed
from ..bake import layers
from ..scene.units import meters_per_unit
from .bakes import restore_layers
from .importing import Host, place_lights
from .running import option_names, run
from .usd_lights import LAYERS, LIGHT, NAME, SHARED, from_inputs, inputs_of, pxr, read_inputs

_NAME_KEPT = 59  # Blender cuts a longer name to make room for its number


def import_usd(context: Context, path: Path, collection: Collection) -> list[str]:
    usd = pxr()
    try:
        stage = usd.Usd.Stage.Open(str(path.resolve()))
    except usd.Tf.ErrorException as error:
        cause = error.args[0].commentary.strip().splitlines()[0]
        raise InputError(f"not a readable USD file: {cause:.200}") from None
    content = _Content(stage)
    scale = 1 / meters_per_unit(context.scene)
    if "apply_unit_conversion_scale" not in option_names("wm.usd_import"):
        scale *= content.unit
    run(
        "wm.usd_import",
        path,
        scale=scale,
        import_lights=False,
        create_world_material=False,
        set_frame_range=False,
    )

    made = {_place_of(obj): obj for obj in collection.all_objects}

    def object_at(prim: Any) -> Object | None:
        """That of the prim, or else of its nearest ancestor that has one."""
        names = tuple(name[:_NAME_KEPT] for name in str(prim.GetPath()).split("/")[1:])
        return next((made[names[:n]] for n in range(len(names), 0, -1) if names[:n] in made), None)

    for prim, names in content.layers:
        if (obj := object_at(prim)) and obj.type == "MESH":
            if names.keys() <= set(obj.data.attributes.keys()):
                layers.remove(obj.data, ["displayColor"])
            restore_layers(obj.data, names)
    objects = {name: obj for prim, name in content.names if (obj := object_at(prim))}
    hosts = []
    for prim, light in content.lights:
        obj = object_at(prim)
        hosts.append(Host(obj, is_carrier=obj is not None and objects.get(light.name) == obj))
    for name, obj in objects.items():
        obj.name = name
    place_lights(context, content.document, hosts, objects, collection)
    return content.notes()


def _place_of(obj: Object) -> tuple[str, ...]:
    """The names along the path of the prim that an object was made of."""
    name = re.sub(r"\.\d{3,}$", "", obj.name)[:_NAME_KEPT]
    return (*_place_of(obj.parent), name) if obj.parent else (name,)


class _Content:
    """What a stage holds besides geometry, checked before anything is imported."""

    def __init__(self, stage: Any) -> None:
        usd = pxr()
        self.unit = usd.UsdGeom.GetStageMetersPerUnit(stage)
        axes = Z_UP_FROM_Y_UP if usd.UsdGeom.GetStageUpAxis(stage) == "Y" else np.eye(4)
        self._to_meters = np.diag([*[self.unit] * 3, 1]) @ axes
        self._time = usd.Usd.TimeCode(stage.GetStartTimeCode())
        self._transforms = usd.UsdGeom.XformCache(self._time)
        self.lights: list[tuple[Any, Light]] = []
        self.names: list[tuple[Any, str]] = []
        self.layers: list[tuple[Any, dict[str, str]]] = []
        self._left_out: list[str] = []
        self._simplified: list[str] = []

        prims = list(stage.Traverse(usd.Usd.TraverseInstanceProxies()))
        shared = LightDocument()
        for prim in prims:
            if text := _text(prim, SHARED):
                shared = shared.merged(annotations.read_shared(text))
        for prim in prims:
            with located(prim.GetPath()):
                if name := _text(prim, NAME):
                    self.names.append((prim, name))
                if text := _text(prim, LAYERS):
                    self.layers.append((prim, annotations.read_layers(text)))
                if prim.HasAPI(usd.UsdLux.LightAPI) and (light := self._light(prim, shared)):
                    self.lights.append((prim, light))
        self.document = annotations.with_lights(shared, (light for _, light in self.lights))

    def notes(self) -> list[str]:
        found = {
            "Left out lights of a type that the DRM lacks": self._left_out,
            "Lights lose their area, texture or IES profile": self._simplified,
        }
        return [f"{words}: {listed(names)}" for words, names in found.items() if names]

    def _light(self, prim: Any, shared: LightDocument) -> Light | None:
        world = self._to_meters @ np.array(self._transforms.GetLocalToWorldTransform(prim)).T
        kind, inputs = prim.GetTypeName(), read_inputs(prim, self._time)
        found = from_inputs(kind, inputs, world, self.unit)
        if found is None:
            self._left_out.append(prim.GetName())
            return None
        if pxr().UsdGeom.Imageable(prim).ComputeVisibility(self._time) == "invisible":
            found = found.replace(active_light_value=False)
        if not (text := _text(prim, LIGHT)):
            has_file = inputs.get("texture:file") or inputs.get("shaping:ies:file")
            if has_file or kind in ("DiskLight", "RectLight", "CylinderLight"):
                self._simplified.append(prim.GetName())
            return found.replace(name=prim.GetName())
        if (record := annotations.read_light(text)) is None:
            return None
        written = nearest(annotations.resolved(record, shared))
        implied: Any = from_inputs(
            *inputs_of(written, self.unit), annotations.frame_of(written), self.unit
        )
        if type(found) is type(implied) and isinstance(found, Positional):
            found = found.replace(radius=implied.radius)  # USD has none that could be edited
        return annotations.follow_edits(record, implied, found)


def _text(prim: Any, name: str) -> str:
    return str(prim.GetAttribute(name).Get() or "") if prim.HasAttribute(name) else ""
