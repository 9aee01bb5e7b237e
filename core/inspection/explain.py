"""What each light gives at a point, and why a light gives nothing."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..lights import Light, LightDocument, Source, Volume
from ..lights.colors import BLACK
from ..lights.scope import Scopes
from ..shading import Rig, Shading, Surfaces
from ..shading.arrays import Floats, Indices, Points
from ..shading.culling import lamps_in_reach
from ..shading.illumination import DEFAULT_SHININESS
from ..shading.rig import as_vectors
from ..wording import listed
from .false_color import LUMINANCE
from .scope import ancestry, is_confined, name_of

_PAIRS_AT_A_TIME = 1 << 17  # of lamp and point; bounds the memory


class Share(NamedTuple):
    """One light at one point."""

    name: str
    light: Sequence[float]
    signal: Sequence[float]
    light_share: float
    """Its part of the luminance of all light there, from 0 to 1."""
    signal_share: float
    reason: str
    """Why it gives nothing, or "" if it gives something."""

    def in_words(self) -> str:
        shares = {"light": self.light_share, "signal": self.signal_share}
        return self.reason or ", ".join(f"{v:.1%} of the {k}" for k, v in shares.items() if v)


def strongest_first(shares: Sequence[Share]) -> list[Share]:
    return sorted(shares, key=lambda share: (-share.light_share, -share.signal_share))


def explain(
    document: LightDocument,
    rig: Rig,
    points: ArrayLike,
    normals: ArrayLike | None = None,
    *,
    on: str | None = None,
    parents: Mapping[str, str] | None = None,
    eye: ArrayLike | None = None,
    shininess: float = DEFAULT_SHININESS,
) -> Iterator[list[Share]]:
    """For each point on the object `on`, a share for each light. `rig` is made from `document`."""
    places = as_vectors(points, "points").reshape(-1, 3)
    facing = np.zeros(places.shape, np.float32)
    facing[:] = 0 if normals is None else normals
    names = [name_of(rig.lights, index) for index in range(len(rig.lights))]
    excluded = _reasons_everywhere(document, rig, on, parents or {})
    included = rig.lamps_of([index for index, reason in enumerate(excluded) if not reason])
    reasons = [
        (reason,) * _KINDS if reason else _reasons_by_place(light)
        for light, reason in zip(rig.lights, excluded, strict=True)
    ]
    whitened = _whitened(rig)
    step = max(_PAIRS_AT_A_TIME // max(len(rig.lamps), len(names), 1), 1)
    for start in range(0, len(places), step):
        part = Surfaces(places[start : start + step], facing[start : start + step])
        colors = _apart(rig, included, part, eye, shininess)
        reached = _apart(whitened, included, part).max(axis=(2, 3)) > 0
        kinds = _kinds(rig, part.points, reached)
        kinds[colors.any(axis=(2, 3))] = _GIVES
        luminance = colors @ LUMINANCE
        shares = luminance / np.maximum(luminance.sum(axis=1, keepdims=True), 1e-300)
        for at_point in zip(colors.tolist(), shares.tolist(), kinds.tolist(), strict=True):
            yield [
                Share(name, light, signal, light_share, signal_share, by_kind[kind])
                for name, by_kind, (light, signal), (light_share, signal_share), kind in zip(
                    names, reasons, *at_point, strict=True
                )
            ]


def _reasons_everywhere(
    document: LightDocument, rig: Rig, on: str | None, parents: Mapping[str, str]
) -> list[str]:
    """For each light, why it gives nothing to any point of the object, or ""."""
    scopes = Scopes(rig.lights, parents)
    scope, lineage = scopes.of(on), set(ancestry(on, parents))
    burning = np.bincount(rig.lamps["light"], rig.lamps["on"], len(rig.lights)).tolist()

    def reason(index: int, light: Light) -> str:
        if not light.active_light_value:
            control = document.lights[index].control
            return f"off: {control} is false" if control else "off"
        if dark := light.why_dark():
            return dark
        if isinstance(light, Source) and not scopes.holds(scope, index):
            overrider = scopes.overrider(scope, index)
            if overrider is None or (is_confined(light) and lineage.isdisjoint(light.attached_to)):
                return f"out of scope: it lights only {listed(light.attached_to)}"
            return f"overridden by {name_of(rig.lights, overrider)}"
        return "" if burning[index] else "off: between flashes"

    return [reason(index, light) for index, light in enumerate(rig.lights)]


_KINDS = 6
_GIVES, _OUT_OF_RANGE, _BEHIND, _OUTSIDE, _AT_THE_LIGHT, _REACHED = range(_KINDS)


def _reasons_by_place(light: Light) -> tuple[str, ...]:
    if not isinstance(light, Source):
        reached = "its color is black in this direction"
    elif light.diffuse_color == BLACK:
        reached = "it has only a highlight, and none shows here"
    else:
        reached = "the surface faces away"
    return (
        "",
        f"out of range: it reaches {light.reach:g} m",
        "invisible from behind",
        "outside the volume" if isinstance(light, Volume) else "outside the lobe",
        "the point is at the light itself",
        reached,
    )


def _kinds(rig: Rig, points: Points, reached: NDArray[np.bool_]) -> NDArray[np.intp]:
    """For each point and light, what would be the matter if the light gave nothing."""
    lamps, table = rig.lamps[rig.lamps["on"]], rig.tables.lights
    offsets = points[:, None] - lamps["location"]
    distances = np.linalg.norm(offsets, axis=2)

    def for_any_lamp(holds: NDArray[np.bool_]) -> NDArray[np.bool_]:
        found = np.zeros_like(reached)
        rows, columns = np.nonzero(holds)
        found[rows, lamps["light"][columns]] = True
        return found

    in_range = distances.astype(np.float32) <= table["reach"][lamps["light"]].astype(np.float32)
    in_front = np.einsum("plk,lk->pl", offsets, lamps["forward"]) >= 0
    has_place = ~(table["is_point"] | table["is_parallel"])
    cases = {
        _AT_THE_LIGHT: reached & has_place & for_any_lamp(distances == 0),
        _REACHED: reached,
        _OUT_OF_RANGE: ~for_any_lamp(in_range),
        _BEHIND: table["invisible_behind"] & ~for_any_lamp(in_range & in_front),
    }
    return np.select(list(cases.values()), list(cases), _OUTSIDE)


def _whitened(rig: Rig) -> Rig:
    """A rig that gives something wherever a light arrives, whatever its colors and the normal."""
    table, white = rig.tables.lights.copy(), copy.copy(rig)
    for column in ("ambient_color", "primary_color", "secondary_color"):
        table[column] = 1
    white.tables = rig.tables._replace(lights=table)
    return white


@dataclass
class _Apart(Shading):
    """Shades one copy of the points with each of `lights`, and with no other."""

    lights: Sequence[int] = ()

    def passes(self) -> Iterator[tuple[Indices, Indices]]:
        copies = np.arange(len(self.surfaces.points), dtype=np.int32).reshape(len(self.lights), -1)
        first = self.rig.tables.first_lamps
        for light, indices in zip(self.lights, copies, strict=True):
            yield np.arange(first[light], first[light + 1], dtype=np.int32), indices


def _apart(
    rig: Rig,
    lamps: Indices,
    part: Surfaces,
    eye: ArrayLike | None = None,
    shininess: float = DEFAULT_SHININESS,
) -> Floats:
    """The light and the signal that these lamps give, by point, light, layer and channel."""
    count = len(part.points)
    colors = np.zeros((count, len(rig.lights), 2, 3), np.float32)
    every = np.arange(count, dtype=np.int32)
    near = lamps_in_reach(rig.tables.lights, rig.lamps, lamps, part.points, every)
    if lights := np.unique(rig.lamps["light"][near]).tolist():
        times = len(lights), 1
        copies = Surfaces(np.tile(part.points, times), np.tile(part.normals, times))
        shaded = _Apart(rig, copies, ("light", "signal"), eye, shininess, lights=lights).run()
        colors[:, lights] = shaded.reshape(2, len(lights), count, 4)[..., :3].transpose(2, 1, 0, 3)
    return colors
