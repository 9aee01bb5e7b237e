"""Making stand-ins. Those of the last bake are used again where they would come out the same,
since Blender takes longer to add or delete an object the more there are.
"""

import pickle
import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any

import bpy
from bpy.types import Collection, Mesh, Object
from mathutils import Matrix

from ...core.lights import Light
from ..scene.carriers import new_carrier, read_light
from ..scene.native import is_native
from ..scene.survey import Placement, Survey
from ..scene.writing import link_aggregates
from .stand_ins import ANCHOR, hang, needs_anchor

_RAY_SWITCHES = [
    f"visible_{ray}"
    for ray in ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")
]
_UNMOVED = Matrix().freeze()


class Generator:
    def __init__(self, survey: Survey, lights: Mapping[Placement, Light]) -> None:
        self._survey, self._lights = survey, lights
        self._rays_off = cache(lambda obj: {s for s in _RAY_SWITCHES if not getattr(obj, s)})
        self.in_use: set[Object] = set()

    def generate(
        self,
        owner: Object,
        labels: Mapping[Placement, str],
        meshes: Mapping[Placement, Mesh],
        collections: Sequence[Collection],
        earlier: Mapping[str, Object],
    ) -> list[Object]:
        """Objects for the instances of one owner, in the same hierarchy, so that scopes stay.

        `earlier` holds its stand-ins by label. Returns the objects with a mesh.
        """
        self._owner, self._collections, self._earlier = owner, collections, earlier
        self._place = sorted(collection.name for collection in collections)
        survey, anchor = self._survey, self._anchor() if needs_anchor(owner) else owner
        objects = {p.name: self._stand_in(p, label, meshes.get(p)) for p, label in labels.items()}
        matrices = {placement.name: placement.matrix for placement in labels}
        carriers = []
        for placement, label in labels.items():
            obj, parent = objects[placement.name], survey.parents.get(placement.name, "")
            outer = matrices.get(parent, survey.matrices[placement.owner])
            hang(obj, objects.get(parent, anchor), outer.inverted_safe() @ placement.matrix)
            if placement in self._lights:
                carriers.append(self._carrier(placement, f"{label}/light", obj))
        if carriers:
            link_aggregates(carriers, objects | {owner.name_full: owner})
        return [objects[placement.name] for placement in meshes]

    def _anchor(self) -> Object:
        def make() -> Object:
            anchor = self._new(name, None)
            anchor.constraints.new("COPY_TRANSFORMS").target = self._owner
            return anchor

        name = f"{self._owner.name}/Origin"
        anchor = self._object(ANCHOR, name, make)
        hang(anchor, self._owner, Matrix())
        return anchor

    def _stand_in(self, placement: Placement, label: str, mesh: Mesh | None) -> Object:
        def make() -> Object:
            obj = self._new(name, data)
            for switch in rays_off:
                setattr(obj, switch, False)
            return obj

        source, owner = placement.source, self._owner
        name = f"{owner.name}/{'Baked' if source == owner else source.name}"
        data = mesh or (source.data if placement.is_object and is_native(source) else None)
        rays_off = sorted(self._rays_off(source) | self._rays_off(owner)) if mesh else []
        # Exporters pass custom properties on to games.
        keys = [k for k in source.keys() if k[:4] != "drm_"] if placement.is_object else []  # noqa: SIM118
        parent = self._survey.parents.get(placement.name)
        obj = self._object(label, (name, parent, type(data).__name__, rays_off, keys), make)
        if obj.data != data:
            obj.data = data
        if mesh:
            obj.drm_bake.vertex_count = len(mesh.vertices)
        for key in keys:
            obj[key] = source[key]
        return obj

    def _carrier(self, placement: Placement, label: str, parent: Object) -> Object:
        def make() -> Object:
            carrier = new_carrier(light, self._collections[0], self._survey.unit)
            for collection in self._collections[1:]:
                collection.objects.link(carrier)
            hang(carrier, parent, placement.matrix.inverted_safe() @ carrier.matrix_basis)
            carrier.matrix_basis = _UNMOVED
            return carrier

        light = self._lights[placement].replace_unchecked({"name": f"{parent.name}/Light"})
        recipe = zlib.crc32(pickle.dumps(light)), self._survey.unit, repr(placement.matrix)
        carrier = self._object(label, recipe, make, partial(read_light, unit=1.0))
        if carrier.parent != parent:
            hang(carrier, parent, carrier.matrix_parent_inverse.copy())
        scope = getattr(light, "attached_to", ())
        for aggregate, name in zip(carrier.drm_light.attached_to, scope, strict=False):
            aggregate.name = name  # to be linked again, as that stand-in may be a new one
        return carrier

    def _new(self, name: str, data: Any) -> Object:
        obj = bpy.data.objects.new(name, data)
        if data is None:
            obj.empty_display_size = 0.01
        for collection in self._collections:
            collection.objects.link(obj)
        return obj

    def _object(
        self,
        label: str,
        recipe: object,
        make: Callable[[], Object],
        content: Callable[[Object], object] = lambda obj: None,
    ) -> Object:
        """The earlier object if it had this recipe and the user has left it alone, or a new one."""

        def seal(obj: Object) -> int:
            additions = len(obj.modifiers), len(obj.constraints), obj.animation_data is None
            state = obj.name, obj.matrix_basis == _UNMOVED, obj.hide_render, additions
            return zlib.crc32(repr((recipe, self._place, state, content(obj))).encode()) >> 1

        obj = self._earlier.get(label)
        if obj is None or obj.drm_bake.seal != seal(obj):
            if obj is not None:
                obj.name = f".{obj.session_uid}"  # frees the name until it is deleted
            obj = make()
            obj.drm_bake.stands_in_for, obj.drm_bake.seal = label, seal(obj)
        self.in_use.add(obj)
        return obj
