"""Keeping the colors of patches in step with the lights, by redoing only what a change reaches."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...core.baking.options import BakeOptions
from ...core.baking.tones import fit_range
from ...core.inspection.scope import overrides
from ...core.lights import Light, Moving
from ...core.shading import Rig, Shading, Surfaces
from ...core.shading.arrays import Indices, Points
from .patches import Patch


class Look(NamedTuple):
    """What bears on every color."""

    layer: str
    options: BakeOptions
    parents: Mapping[str, str]


class Lighting:
    def __init__(self) -> None:
        self.look: Look | None = None
        self.lights: Mapping[str, Light] = {}
        self.time = 0.0
        self.relit = 0
        """How many values the last update computed."""

    def update(
        self,
        kept: Sequence[Patch],
        new: Sequence[Patch],
        lights: Mapping[str, Light],
        time: float,
        look: Look,
    ) -> None:
        """Bring the `kept` patches from the last update to this one, and light the `new` ones."""
        before = self._differing(self.lights, lights, time)
        after = self._differing(lights, self.lights, time)
        work: dict[Patch, Indices | None] = dict.fromkeys(new)
        if look != self.look or any(map(overrides, before + after)):
            work |= dict.fromkeys(kept)
        elif before or after:
            rigs = [Rig(before, self.time), Rig(after, time)]
            for patch in kept:
                if len(indices := patch.within_reach(rigs)):
                    work[patch] = indices if len(indices) < len(patch.points) else None
        self.look, self.lights, self.time, self.relit = look, lights, time, 0
        if work:
            self._shade(work, look)

    def _differing(
        self, lights: Mapping[str, Light], others: Mapping[str, Light], time: float
    ) -> list[Light]:
        ticked = time != self.time
        return [
            light
            for name, light in lights.items()
            if (ticked and light.behaviors)
            or (light is not (other := others.get(name)) and light != other)
        ]

    def _shade(self, work: Mapping[Patch, Indices | None], look: Look) -> None:
        """`work` gives the points of each patch to redo, or None for all."""
        surfaces, options = _gathered(work, look.parents), look.options
        (colors,) = Shading(
            Rig(_near(self.lights.values(), surfaces.points), self.time),
            surfaces,
            [look.layer],
            eye=options.eye if options.use_eye else None,
            shininess=options.shininess,
            gain=2**options.exposure,
        ).run()
        fit_range(colors, options)
        for patch, indices in work.items():
            start = self.relit
            self.relit += len(patch.points if indices is None else indices)
            patch.colors[slice(None) if indices is None else indices] = colors[start : self.relit]
            patch.recolored()


def _gathered(work: Mapping[Patch, Indices | None], parents: Mapping[str, str]) -> Surfaces:
    points, normals, objects, offset = [], [], [], 0
    for patch, indices in work.items():
        edges = np.array([0, *(member.span.stop for member in patch.members)])
        edges = offset + (edges if indices is None else np.searchsorted(indices, edges))
        spans = map(range, edges[:-1].tolist(), edges[1:].tolist())
        objects += [(m.name, span) for m, span in zip(patch.members, spans, strict=True) if span]
        points.append(patch.points if indices is None else patch.points.take(indices, axis=0))
        normals.append(patch.normals if indices is None else patch.normals.take(indices, axis=0))
        offset = edges[-1]
    if len(work) == 1:
        return Surfaces(points[0], normals[0], objects, parents)
    return Surfaces(np.concatenate(points), np.concatenate(normals), objects, parents)


def _near(lights: Iterable[Light], points: Points) -> list[Light]:
    """The lights that may bear on the points. Packing thousands would cost more than shading."""
    low, high = ([extreme(axis) for axis in points.T] for extreme in (np.min, np.max))
    center, radius = np.add(low, high) / 2, math.dist(low, high) / 2
    middle = center.tolist()
    return [
        light
        for light in lights
        if math.dist(light.location, middle) <= (light.reach + radius) * 1.001
        or light.string is not None
        or overrides(light)
        or (light.behaviors and any(isinstance(each, Moving) for each in light.behaviors))
    ]
