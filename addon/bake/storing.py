"""The one step of a bake that changes the scene: giving each target's colors a home."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache, cached_property
from typing import cast

import bpy
from bpy.types import Collection, Mesh, Object

from ...core.baking.options import BakeOptions
from ...core.baking.report import BakeReport
from ...core.baking.tones import fit_range
from ...core.lights import Light
from ..scene.arrays import Floats
from ..scene.survey import Placement, Survey
from ..scene.visibility import collections_of_each
from . import clearing, last_modifier, layers, stand_ins
from .targets import Home, Target, is_foreign

_TINTED = ("light", "ambient", "diffuse")


def keep_templates(targets: list[Target]) -> list[Mesh]:
    """Copy the evaluated meshes that generated data starts from, before they go away."""
    templates: dict[tuple[Mesh, Object], Mesh] = {}
    for target in targets:
        if target.home is not Home.OWN_MESH:
            source = target.placement.source
            if (template := templates.get((target.mesh, source))) is None:
                template = templates[target.mesh, source] = _template(target)
            target.template = template
    kept = set(templates.values())
    # Shape keys are applied already. In Blender 4.2 a copied mesh does not know its own.
    clearing.remove_blocks([keys for keys in bpy.data.shape_keys if keys.user in kept])
    return list(kept)


def _template(target: Target) -> Mesh:
    template, own = target.mesh.copy(), target.placement.source.data
    for slot, material in enumerate(target.placement.materials()):
        template.materials[slot] = material
    # What the source holds was lit where the source stands.
    layers.remove(template, layers.baked_names(own if isinstance(own, Mesh) else template))
    return template


class Storing:
    def __init__(
        self,
        survey: Survey,
        lights: Mapping[Placement, Light],
        colors: Mapping[str, Floats],
        options: BakeOptions,
        report: BakeReport,
    ) -> None:
        self.survey, self.lights, self.colors = survey, lights, colors
        self.options, self.report = options, report
        self.names = options.attribute_names()
        self.unlit = {name for layer, name in self.names.items() if layer not in colors}
        self.shown = self.names[next(iter(colors))]
        self.mesh_users = Counter(obj.data for obj in bpy.data.objects if obj.type == "MESH")
        self.made: list[Object] = []
        self.earlier: dict[tuple[Object, str], Mesh] = {}
        self.digest = cache(layers.digest_of_the_rest)

    def store(
        self, targets: list[Target], generated: Mapping[Object, Object], renewed: set[Object]
    ) -> None:
        """Replace all that earlier bakes generated for the `renewed` owners."""
        by_owner, instances = defaultdict(list), defaultdict(list)
        for target in targets:
            by_owner[target.placement.owner].append(target)
        for placement in self.survey.placements:
            if placement.path:
                instances[placement.owner].append(placement)
        stand_ins.release_the_rest(self.survey.scene, generated)
        old = {obj: owner for obj, owner in generated.items() if owner in renewed}
        holders = [(holder, owner) for owner in renewed for holder in clearing.unmute(owner)]
        self.earlier = {
            (owner, obj.drm_bake.stands_in_for): obj.data
            for obj, owner in (*old.items(), *holders)
            if obj.type == "MESH"
        }
        meshes = clearing.discard_objects(old, (holder for holder, _ in holders))
        for owner, own_targets in by_owner.items():
            self._store_owner(owner, own_targets, instances[owner])
        clearing.discard_unused(meshes)
        for obj in self.made:  # only now are the names of the earlier meshes free
            if obj.data.name != obj.name:
                obj.data.name = obj.name

    @cached_property
    def collections(self) -> dict[Object, set[Collection]]:
        return collections_of_each()

    def _store_owner(
        self, owner: Object, targets: list[Target], instances: list[Placement]
    ) -> None:
        self.report.baked.append(owner.name_full)
        collections = list(self.collections[owner]) if instances else []
        if is_foreign(owner):
            owner = owner.make_local(clear_liboverride=True)
            self.report.made_local.append(owner.name)

        holder, meshes = None, {}
        for target in targets:
            if target.home is Home.OWN_MESH:
                self._write(self._own_mesh(owner), target)
            elif target.home is Home.LAST_MODIFIER:
                holder = bpy.data.objects.new(f".{owner.name} colors", self._regenerated(target))
                self.made.append(holder)
                self._show(base := self._local_mesh(owner))
                if self.mesh_users[base] <= 1:
                    self._remove_unlit(base)
            else:
                meshes[target.placement] = self._regenerated(target)

        if meshes and owner.instance_type == "COLLECTION":
            owner.drm_bake.muted_instancer, owner.instance_type = True, "NONE"
        elif meshes or holder:
            muted = last_modifier.MESH if owner.type == "MESH" else last_modifier.NOTHING
            last_modifier.add(owner, holder, muted if meshes else last_modifier.EVERYTHING)
            self.report.generated.append(f"a last modifier on {owner.name}")
        if meshes:
            made = stand_ins.generate(
                self.survey, instances, meshes, self.lights, owner, collections
            )
            self.made += made
            self.report.generated += [obj.name for obj in made]

    def _local_mesh(self, obj: Object) -> Mesh:
        if is_foreign(obj.data):
            self.mesh_users[obj.data] -= 1
            obj.data = obj.data.copy().make_local(clear_liboverride=True)
            if obj.name not in self.report.made_local[-1:]:
                self.report.made_local.append(obj.name)
        return cast(Mesh, obj.data)

    def _own_mesh(self, obj: Object) -> Mesh:
        shared = self._local_mesh(obj)
        if self.mesh_users[shared] > 1:
            self.mesh_users[shared] -= 1
            obj.data = shared.copy()
            obj.data.drm_bake.copied_from = shared.drm_bake.copied_from or shared.name
            self.report.made_single_user.append(obj.name)
        return cast(Mesh, obj.data)

    def _regenerated(self, target: Target) -> Mesh:
        """A generated mesh with the target's colors, and with those of other light sets."""
        template, placement = target.template, target.placement
        mesh = earlier = self.earlier.get((placement.owner, stand_ins.label(placement)))
        # Deleting a mesh costs Blender a look at every object, so an unchanged one is kept.
        if earlier is None or earlier.users or self.digest(earlier) != self.digest(template):
            mesh = template.copy()
            if earlier is not None:
                layers.carry_over(earlier, mesh)
        self._write(mesh, target)
        return mesh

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
        if unlit := self.unlit.intersection(layers.baked_names(mesh)):
            layers.remove(mesh, unlit)

    def _show(self, mesh: Mesh) -> None:
        mesh.attributes.active_color_name = self.shown
        if not mesh.attributes.default_color_name:
            mesh.attributes.default_color_name = self.shown
