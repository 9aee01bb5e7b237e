"""The one step of a bake that changes the scene: giving each target's colors a home."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import bpy
from bpy.types import Mesh, Object

from ...core.baking.options import BakeOptions
from ...core.baking.report import BakeReport
from ...core.baking.tones import fit_range
from ...core.lights import Light
from ..scene.arrays import Floats
from ..scene.survey import Placement, Survey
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
        self.leftovers: list[Object] = []

    def store(self, targets: list[Target], generated: Mapping[Object, Object]) -> None:
        """Replace all that earlier bakes generated for the owners of these targets."""
        by_owner, placements, old_stand_ins = (
            defaultdict(list),
            defaultdict(list),
            defaultdict(list),
        )
        for target in targets:
            by_owner[target.placement.owner].append(target)
        for placement in self.survey.placements:
            if placement.path:
                placements[placement.owner].append(placement)
        for obj, owner in generated.items():
            old_stand_ins[owner].append(obj)
        for owner, own_targets in by_owner.items():
            self._store_owner(owner, own_targets, placements[owner], old_stand_ins[owner])
        clearing.discard(self.leftovers)

    def _store_owner(
        self, owner: Object, targets: list[Target], instances: list[Placement], old: list[Object]
    ) -> None:
        self.report.baked.append(owner.name_full)
        if is_foreign(owner):
            owner = owner.make_local(clear_liboverride=True)
            self.report.made_local.append(owner.name)
        earlier = {obj.drm_bake.stands_in_for: obj.data for obj in old if obj.type == "MESH"}
        holders = clearing.unmute(owner)
        self.leftovers += old + holders
        for obj in old + holders:  # frees the name for its successor
            for block in (obj, obj.data) if obj.type == "MESH" else (obj,):
                block.name = f".{block.session_uid}"

        holder, meshes = None, {}
        for target in targets:
            if target.home is Home.OWN_MESH:
                self._write(self._own_mesh(owner), target)
            elif target.home is Home.LAST_MODIFIER:
                mesh = self._regenerated(target, holders[0].data if holders else None)
                mesh.name = f".{owner.name} colors"
                holder = bpy.data.objects.new(mesh.name, mesh)
                self._show(self._local_mesh(owner))
            else:
                previous = earlier.get(stand_ins.label(target.placement))
                meshes[target.placement] = self._regenerated(target, previous)

        if meshes and owner.instance_type == "COLLECTION":
            owner.drm_bake.muted_instancer, owner.instance_type = True, "NONE"
        elif meshes or holder:
            muted = last_modifier.MESH if owner.type == "MESH" else last_modifier.NOTHING
            last_modifier.add(owner, holder, muted if meshes else last_modifier.EVERYTHING)
            self.report.generated.append(f"a last modifier on {owner.name}")
        if meshes:
            made = stand_ins.generate(self.survey, instances, meshes, self.lights, owner)
            self.report.generated += [obj.name for obj in made if obj.type == "MESH"]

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

    def _regenerated(self, target: Target, earlier: Mesh | None) -> Mesh:
        assert target.template is not None
        mesh = target.template.copy()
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
