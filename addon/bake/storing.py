"""The one step of a bake that changes the scene: giving each target's colors a home."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache, cached_property

import bpy
from bpy.types import Collection, Mesh, Object

from ...core.baking.options import BakeOptions
from ...core.baking.report import BakeReport
from ...core.baking.tones import fit_range
from ...core.lights import Light
from ..scene.arrays import Floats
from ..scene.survey import Placement, Survey
from ..scene.visibility import collection_of_each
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
                template = templates[target.mesh, source] = target.mesh.copy()
                for slot, material in enumerate(target.placement.materials()):
                    template.materials[slot] = material
                # What the source holds was lit where the source stands.
                layers.remove(
                    template, layers.baked_names(source.data if source.type == "MESH" else template)
                )
            target.template = template
    return list(templates.values())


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
        self.shown = self.names[next(iter(colors))]
        self.mesh_users = Counter(obj.data for obj in bpy.data.objects if obj.type == "MESH")
        self.made: list[Object] = []
        self.earlier: dict[tuple[Object, str], Mesh] = {}
        self.digest = cache(layers.digest_of_the_rest)

    def store(self, targets: list[Target], generated: Mapping[Object, Object]) -> None:
        """Replace all that earlier bakes generated for the owners of these targets."""
        by_owner, instances = defaultdict(list), defaultdict(list)
        for target in targets:
            by_owner[target.placement.owner].append(target)
        for placement in self.survey.placements:
            if placement.path:
                instances[placement.owner].append(placement)
        replaced = set(by_owner)
        if generated and not self.options.selected_only:  # some may have nothing left to bake
            seen = {
                p.owner
                for p in self.survey.placements
                if p.name not in self.report.skipped and not p.path
            }
            replaced |= seen.intersection(generated.values())
        old = [(obj, owner) for obj, owner in generated.items() if owner in replaced]
        old += [(holder, owner) for owner in replaced for holder in clearing.unmute(owner)]
        self.earlier = {
            (owner, obj.drm_bake.stands_in_for): obj.data
            for obj, owner in old
            if obj.type == "MESH"
        }
        meshes = clearing.discard_objects(obj for obj, _ in old)
        for owner, own_targets in by_owner.items():
            self._store_owner(owner, own_targets, instances[owner])
        clearing.discard_unused(meshes)
        for obj in self.made:  # only now are the names of the earlier meshes free
            if obj.data.name != obj.name:
                obj.data.name = obj.name

    @cached_property
    def collections(self) -> dict[Object, Collection]:
        return collection_of_each(self.survey.scene)

    def _store_owner(
        self, owner: Object, targets: list[Target], instances: list[Placement]
    ) -> None:
        self.report.baked.append(owner.name_full)
        collection = self.collections[owner] if instances else None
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
                self._show(self._local_mesh(owner))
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
                self.survey, instances, meshes, self.lights, owner, collection
            )
            self.made += made
            self.report.generated += [obj.name for obj in made]

    def _local_mesh(self, obj: Object) -> Mesh:
        if is_foreign(obj.data):
            self.mesh_users[obj.data] -= 1
            obj.data = obj.data.copy().make_local(clear_liboverride=True)
            if obj.name not in self.report.made_local[-1:]:
                self.report.made_local.append(obj.name)
        return obj.data

    def _own_mesh(self, obj: Object) -> Mesh:
        shared = self._local_mesh(obj)
        if self.mesh_users[shared] > 1:
            self.mesh_users[shared] -= 1
            obj.data = shared.copy()
            obj.data.drm_bake.copied_from = shared.drm_bake.copied_from or shared.name
            self.report.made_single_user.append(obj.name)
        return obj.data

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
        for layer, name in self.names.items():
            if layer in self.colors:
                colors = self.colors[layer][target.span.start : target.span.stop]
                if target.tint is not None and layer in _TINTED:
                    colors *= target.tint
                self.report.clipped += fit_range(colors, self.options)
                layers.write(mesh, name, colors, target.domain, f"{self.options.precision}_COLOR")
            elif name in mesh.drm_bake.layers:  # an earlier bake's, which would now be wrong
                layers.remove(mesh, [name])
        self._show(mesh)

    def _show(self, mesh: Mesh) -> None:
        mesh.attributes.active_color_name = self.shown
        if not mesh.attributes.default_color_name:
            mesh.attributes.default_color_name = self.shown
