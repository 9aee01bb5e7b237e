"""How far the light inside a triangle is from the mix of the light at its corners."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..shading import Rig, Shading, Surfaces
from ..shading.arrays import Floats, Indices, Points
from .probes import lay_probes
from .shadows import Shadows

_DARK = 0.01


class Facets(NamedTuple):
    """Triangles of one object. Both arrays have the shape (triangles, 3 corners, 3 axes)."""

    name: str
    corners: Points
    normals: Floats

    def longest_edges(self) -> Points:
        edges = self.corners - np.roll(self.corners, 1, axis=1)
        return np.asarray(np.sqrt(np.einsum("tci,tci->tc", edges, edges).max(axis=1)))


class Misfit(NamedTuple):
    """For each triangle, the largest error and the brightest value, in any channel."""

    errors: Floats
    peaks: Floats
    apparent_errors: Floats
    """As the eye weighs them: tenfold in the dark, and as a share of any light over 1."""


def local_lamps(rig: Rig, layer: str) -> Indices:
    """The lamps that are on, stand somewhere, and add to the layer `light` or `signal`."""
    lights = rig.tables.lights
    adds = lights["is_point"] if layer == "signal" else ~lights["is_point"] | lights["illuminates"]
    wanted = (adds & ~lights["is_parallel"])[rig.lamps["light"]] & rig.lamps["on"]
    return np.flatnonzero(wanted).astype(np.int32)


@dataclass
class Gauge:
    rig: Rig
    parents: Mapping[str, str]
    layer: str
    gain: float
    lamps: Indices
    """The lamps whose pools of light are looked for."""
    shadows: Shadows | None = None

    def measure(self, parts: Sequence[Facets]) -> list[Misfit]:
        corners = np.concatenate([part.corners for part in parts])
        normals = normalized(np.concatenate([part.normals for part in parts]))
        owners, weights = lay_probes(self.rig, self.lamps, corners)
        firsts = np.searchsorted(owners, np.arange(len(corners) + 1))

        # Relative to a corner, float32 weights that do not quite add up to 1 move nothing.
        offsets = _mixed(corners - corners[:, :1], owners, weights)
        cuts = np.cumsum([0, *(len(part.corners) for part in parts)])
        spans = map(range, firsts[cuts[:-1]], firsts[cuts[1:]])
        probes = Surfaces(
            corners[:, 0].take(owners, 0) + offsets,
            _mixed(normals, owners, weights),
            [(part.name, span) for part, span in zip(parts, spans, strict=True)],
            self.parents,
        )
        shading = Shading(self.rig, probes, [self.layer], gain=self.gain)
        if (shadows := self.shadows) is not None:
            inward = corners.mean(axis=1).take(owners, 0) - probes.points
            nudges = (normalized(probes.normals) + normalized(inward)).astype(np.float32)
            shading.visibility = lambda points, lamps: (
                np.float32(1) - shadows.hide(lamps, probes.points[points], nudges[points])
            )
        true = shading.run()[0, :, :3]
        shown = _mixed(true[firsts[:-1, None] + np.arange(3)], owners, weights)
        errors = np.abs(true - shown)
        apparent = errors / np.maximum(true, np.sqrt(np.minimum(true + _DARK, 1)))
        by_part = (
            np.split(np.maximum.reduceat(values.reshape(-1), 3 * firsts[:-1]), cuts[1:-1])
            for values in (errors, true, apparent)
        )
        return list(map(Misfit, *by_part))


def _mixed(values: NDArray[Any], owners: NDArray[np.intp], weights: Floats) -> NDArray[Any]:
    return np.asarray(np.einsum("pc,pci->pi", weights, values.take(owners, 0), order="C"))


def normalized(vectors: NDArray[Any]) -> NDArray[Any]:
    """Zero stays zero."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9))
