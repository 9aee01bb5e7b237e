"""The one step of a bake that changes the scene: giving each target's colors a home."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import bpy
from bpy.types import Collection, Mesh, Object

from ...core.baking.options import BakeOptions
from ...core.baking.report import BakeReport
from ...core.baking.tones import fit_range
from ...core.lights import Light
from ..scene.arrays import Floats
from ..scene.survey import Placement, Survey
from ..scene.visibility import collections_of_each
from . import clearing, last_modifier, layers, muting
from .generating import Generator
from .stand_ins import Census
from .targets import Home, Target, is_foreign, labeled

_TINTED = ("light", "ambient", "diffuse")


class Storing:
    def __init__(
        self,
        survey: Survey,
        lights: Mapping[Placement, Light],
        colors: Mapping[str, Floats],
        options: BakeOptions,
        report: BakeReport,
    ) -> None:
        self.survey, self.colors, self.options, self.report = survey, colors, options, report
        self.names = options.attribute_names()
        self._unlit = {name for layer, name in self.names.items() if layer not in colors}
        self._shown = self.names[next(iter(colors))]
        self._generator = Generator(survey, lights)
        self._earlier: dict[Object, dict[str, Object]] = defaultdict(dict)
        """For each owner, its stand-ins by label."""
        self._free_holders: set[Object] = set()
        self._instancers_of_children: set[Object] = set()

    def store(self, targets: list[Target], census: Census, renewed: set[Object]) -> None:
        """Replace all that earlier bakes generated for the `renewed` owners."""
        by_owner, instances = defaultdict(list), defaultdict(list)
        for target in targets:
            by_owner[target.placement.owner].append(target)
        for placement in self.survey.placements:
            if placement.path:
                instances[placement.owner].append(placement)
        census.release_taken_over()
        old = {obj: owner for obj, owner in census.generated.items() if owner in renewed}
        for obj, owner in old.items():
            self._earlier[owner][obj.drm_bake.stands_in_for] = obj
        clearing.hand_over(old)
        muted = set(filter(muting.needs_unmuting, renewed))
        holders = {owner: owner.drm_bake.colors for owner in muted}
        self._free_holders = clearing.holders_of(muted)
        old_meshes = {obj.data for obj in (*old, *self._free_holders) if obj.type == "MESH"}
        for owner in muted:
            muting.unmute(owner)

        for owner, own_targets in by_owner.items():
            self._store_owner(owner, own_targets, instances.get(owner, []), holders.get(owner))
        muting.hide_templates(self._instancers_of_children)
        spare = {obj: old[obj] for obj in old.keys() - self._generator.in_use}
        clearing.discard(spare, self._free_holders, old_meshes)
        clearing.remove_unused(last_modifier.node_groups())

    @cached_property
    def _collections(self) -> dict[Object, set[Collection]]:
        return collections_of_each()

    @cached_property
    def _mesh_users(self) -> Counter[Any]:
        return Counter(obj.data for obj in bpy.data.objects if obj.type == "MESH")

    def _is_shared(self, mesh: Mesh) -> bool:
        return mesh.users > 1 and self._mesh_users[mesh] > 1

    def _store_owner(
        self,
        owner: Object,
        targets: list[Target],
        instances: list[Placement],
        old_holder: Object | None,
    ) -> None:
        self.report.baked.append(owner.name_full)
        collections = list(self._collections[owner]) if instances else []
        earlier = self._earlier.get(owner, {})
        if is_foreign(owner):
            owner = owner.make_local(clear_liboverride=True)
            self.report.made_local.append(owner.name)

        holder, meshes = None, {}
        for target in targets:
            if target.home is Home.OWN_MESH:
                self._write(self._own_mesh(owner), target)
            elif target.home is Home.LAST_MODIFIER:
                holder = self._holder(owner, target, old_holder)
            else:
                self._write(target.lasting, target)
                meshes[target.placement] = target.lasting

        if meshes:
            if owner.type == "META":  # which is muted through its data
                self._local_data(owner)
            if owner.instance_type in muting.COPIES_CHILDREN:
                self._instancers_of_children.add(owner)
            muting.mute(owner, holder)
            made = self._generator.generate(owner, labeled(instances), meshes, collections, earlier)
            self.report.generated += [obj.name for obj in made]
        elif holder:
            last_modifier.add(owner, holder, last_modifier.EVERYTHING)
            self.report.generated.append(f"a last modifier on {owner.name}")

    def _local_data(self, obj: Object) -> Any:
        if is_foreign(data := obj.data):
            self._mesh_users[data] -= 1
            obj.data = data = data.copy().make_local(clear_liboverride=True)
            if obj.name not in self.report.made_local[-1:]:
                self.report.made_local.append(obj.name)
        return data

    def _own_mesh(self, obj: Object) -> Mesh:
        mesh: Mesh = self._local_data(obj)
        if self._is_shared(shared := mesh):
            self._mesh_users[shared] -= 1
            obj.data = mesh = shared.copy()
            mesh.drm_bake.copied_from = shared.drm_bake.copied_from or shared.name
            self.report.made_single_user.append(obj.name)
        return mesh

    def _holder(self, owner: Object, target: Target, old: Object | None) -> Object:
        """The object, in no scene, from which the last modifier takes the colors."""
        self._show(base := self._local_data(owner))
        if not self._is_shared(base):
            self._remove_unlit(base)
        self._write(mesh := target.lasting, target)
        if old not in self._free_holders:
            return bpy.data.objects.new(f".{owner.name} colors", mesh)
        self._free_holders.remove(old)
        if old.data != mesh:
            old.data = mesh
        return old

    def _write(self, mesh: Mesh, target: Target) -> None:
        data_type = f"{self.options.precision}_COLOR"
        for layer, all_colors in self.colors.items():
            colors = all_colors[target.span.start : target.span.stop]
            if target.tint is not None and layer in _TINTED:
                colors *= target.tint
            self.report.clipped += fit_range(colors, self.options)
            layers.write(mesh, self.names[layer], colors, target.domain, data_type)
        self._remove_unlit(mesh)
        self._show(mesh)

    def _remove_unlit(self, mesh: Mesh) -> None:
        """An earlier bake's layers that this one has no light for would now be wrong."""
        if unlit := self._unlit.intersection(mesh.color_attributes.keys()):
            layers.remove(mesh, [name for name in unlit if layers.is_baked(mesh, name)])

    def _show(self, mesh: Mesh) -> None:
        attributes = mesh.attributes
        if attributes.active_color_name != self._shown:
            attributes.active_color_name = self._shown
        if not attributes.default_color_name:
            attributes.default_color_name = self._shown
