"""What the preview shows, brought up to date whenever it is asked for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Context

from ...core.baking.options import BakeOptions
from ...core.inspection.scope import overrides
from ...core.lights import Light, LightPoint, Source
from ..bake.display import baked_attributes
from ..scene import arrays, bindings
from ..scene.reading import light_set_collection
from ..scene.survey import Placement, Survey
from ..scene.watch import Watch, watched
from .lighting import Lighting, Look
from .patches import Patch, drawable, grouped
from .properties import NO_SOLO


class Picture:
    """The meshes of one view layer with their colors: live, or else as they were baked."""

    def __init__(self) -> None:
        self.patches: list[Patch] = []
        self.lighting = Lighting()
        self.invalid = 0
        """How many lights are left out for an error."""
        self._revision = 0
        self._sampled_as: tuple[Any, ...] = ()
        self._lit_as: tuple[Any, ...] = ()

    def update(self, context: Context) -> None:
        """Raises `InputError` if the bake options, which the preview follows, are invalid."""
        watch, settings = watched(context), context.window_manager.drm_preview
        options = bindings.read(context.scene.drm_bake.options, BakeOptions, watch.survey.unit)
        if options.light_set:
            light_set_collection(options.light_set)  # fails now, before anything is half updated
        changes = watch.changes_since(self._revision)
        sampled_as = (settings.live, options.domain, watch.survey.unit)
        is_alike = sampled_as == self._sampled_as
        kept, new = self.patches if is_alike else [], list[Patch]()
        if not is_alike or changes.hierarchy or changes.meshes:
            domain = options.domain if settings.live else None
            kept, new = _resampled(context, kept, set(changes.meshes), domain)
        active = context.view_layer.objects.active
        focus = settings.solo or (active.session_uid if active else NO_SOLO)
        lit_as = (watch.revision, watch.time, options, settings.layer, settings.solo, focus)
        if settings.live and (new or lit_as != self._lit_as):
            lights = _previewed_lights(watch, options.light_set, settings.solo)
            self.invalid = sum(entry.light is None for entry in watch.entries.values())
            layer = settings.layer
            if layer == "auto":
                layer = _fitting_layer(lights, None if settings.solo else active)
            look = Look(layer, options, watch.survey.parents)
            self.lighting.update(kept, new, lights, watch.time, look)
        self.patches, self._revision = kept + new, watch.revision
        self._sampled_as, self._lit_as = sampled_as, lit_as


def _resampled(
    context: Context, patches: list[Patch], changed: set[str], domain: str | None
) -> tuple[list[Patch], list[Patch]]:
    """The patches that still hold, and new ones. Without a domain, those show their bakes."""
    survey = Survey(context)
    pending = {placement.name: placement for placement in drawable(survey)}
    kept = [
        patch
        for patch in patches
        if all(
            (now := pending.get(member.name))
            and (now.owner.session_uid, now.matrix) == (member.owner, member.matrix)
            and changed.isdisjoint(member.depends_on)
            for member in patch.members
        )
    ]
    for patch in kept:
        for member in patch.members:
            del pending[member.name]
    # What has just changed is likely being dragged, so it gets patches of its own.
    moving = [p for p in pending.values() if p.owner.name_full in changed]
    resting = [p for p in pending.values() if p.owner.name_full not in changed]
    if domain is None:
        return kept, [*_as_baked(survey, moving), *_as_baked(survey, resting)]
    groups = [*grouped(moving), *grouped(resting)]
    return kept, [Patch(survey, group, domain) for group in groups]


def _as_baked(survey: Survey, placements: Sequence[Placement]) -> Iterator[Patch]:
    names = baked_attributes(survey.scene) if placements else []
    layers, by_domain = {}, defaultdict(list)
    for placement in placements:
        assert placement.mesh is not None
        attributes = placement.mesh.color_attributes
        layer: Any = attributes.get(attributes.active_color_name)
        if layer is not None and layer.name in names:
            layers[placement] = layer
            by_domain[layer.domain].append(placement)
    for domain, alike in by_domain.items():
        for group in grouped(alike):
            patch = Patch(survey, group, domain)
            patch.colors = np.concatenate([arrays.read(layers[p].data, "color", 4) for p in group])
            yield patch


def _previewed_lights(watch: Watch, light_set: str, solo: int) -> dict[str, Light]:
    members = set(light_set_collection(light_set).all_objects) if light_set else None
    lights = {}
    for name, entry in watch.entries.items():
        light, placement = entry.light, entry.placement
        if light is None or not (
            members is None or placement.source in members or placement.owner in members
        ):
            continue
        if solo == NO_SOLO or placement.source.session_uid == solo:
            lights[name] = light
        elif overrides(light):  # dark, but the soloed light stays out of its scope
            lights[name] = light.replace_unchecked({"intensity": 0.0})
    return lights


def _fitting_layer(lights: dict[str, Light], active: bpy.types.Object | None) -> str:
    def only_seen(light: Light) -> bool:
        return isinstance(light, LightPoint) and not light.illuminates

    if active is not None and active.name_full in lights:
        return "signal" if only_seen(lights[active.name_full]) else "light"
    shining = (x for x in lights.values() if not (isinstance(x, Source) and x.intensity == 0))
    return "signal" if lights and all(map(only_seen, shining)) else "light"
