"""Refine: adding vertices where the light between them is wrong, worst place first."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from bpy.types import Context, Mesh, Object

from ...core.baking.interpolation import Facets, Gauge, local_lamps
from ...core.baking.options import BakeOptions
from ...core.baking.report import BakeReport
from ...core.lights import LightDocument
from ...core.shading import Surfaces
from ...core.wording import listed
from ..scene import arrays
from ..scene.carriers import carries_light
from ..scene.modes import object_mode
from . import layers
from .bisection import Bisection
from .clearing import remove_blocks
from .lighting import scene_shadows
from .stage import at_frame, staged, triangle_values
from .targets import Home, Target, is_foreign

_TRIANGLES_PER_MEASUREMENT = 1 << 14
_SPLITS_PER_ROUND = 4000
_BAND = 4  # a round splits triangles down to this factor below the worst
_LINEAR_MODIFIERS = {"ARMATURE", "COLLISION", "UV_PROJECT", "UV_WARP"}


def refine_steps(context: Context, options: BakeOptions, report: BakeReport) -> Iterator[float]:
    """Refine the meshes that a bake would light. Closing early leaves the scene as it was."""
    with object_mode(context), at_frame(context.scene, options), ExitStack() as outcome:
        yield from Refining(context, options, LightDocument(), report).steps(outcome)


class _Part:
    """One object. Its mesh is copied and opened only when a face must be split."""

    def __init__(self, target: Target, surfaces: Surfaces) -> None:
        self.obj: Object = target.placement.owner
        self.name = target.placement.name
        rows = slice(target.span.start, target.span.stop)
        self._points, self._normals = surfaces.points[rows], surfaces.normals[rows]
        self._triangles, self._is_per_corner = triangle_values(target), target.domain == "CORNER"
        self._firsts = np.cumsum([0, *(arrays.face_sizes(target.mesh) - 2).tolist()])
        self.bisection: Bisection | None = None

    def pieces(self) -> Iterator["_Piece"]:
        for start in range(0, len(self._triangles), _TRIANGLES_PER_MEASUREMENT):
            values = self._triangles[start : start + _TRIANGLES_PER_MEASUREMENT]
            faces = np.searchsorted(self._firsts, start + np.arange(len(values)), "right") - 1
            facets = Facets(self.name, self._points[values], self._normals[values])
            yield _Piece(self, faces.tolist(), facets)

    def opened(self) -> Bisection:
        if self.bisection is None:
            mesh = self.obj.data.copy()
            vertices = arrays.corner_vertices(mesh)
            if self._is_per_corner:
                places = np.tile(self._points[0], (len(mesh.vertices), 1))
                places[vertices] = self._points
                given = (places, self._normals, vertices[self._triangles])
            else:
                given = (self._points, self._normals[vertices], self._triangles)
            self.bisection = Bisection(mesh, *given, self._firsts)
        return self.bisection


@dataclass
class _Piece:
    part: _Part
    handles: Sequence[Any]
    """For each triangle, the index of its face if that is whole, or else its vertices."""
    facets: Facets


class Refining:
    def __init__(
        self,
        context: Context,
        options: BakeOptions,
        extra_lights: LightDocument,
        report: BakeReport,
    ) -> None:
        self.context, self.options, self.report = context, options, report
        self.extra_lights = extra_lights
        self._parts: list[_Part] = []
        self._queue: list[tuple[float, int, _Part, Any]] = []
        self._tickets = count()
        self._replaced: dict[Object, Mesh] = {}

    def steps(self, outcome: ExitStack) -> Iterator[float]:
        """Give the share of the budget that is spent. An error in `outcome` undoes all."""
        self._read()
        outcome.push(self._conclude)
        budget = left = self.options.refine_budget
        for _ in self._measure(piece for part in self._parts for piece in part.pieces()):
            if len(self._queue) > 4 * budget:  # the rest could never be reached
                self._queue = heapq.nsmallest(2 * budget, self._queue)
            yield 0.0
        while self._queue and left:
            left -= self._split_worst(left)
            yield 1 - left / budget
        self._replace_meshes()
        if self._queue:
            self.report.warnings.append(
                f"Refine spent its budget of {budget:,} vertices before it met the tolerance"
            )

    def _read(self) -> None:
        options, seen = self.options, BakeReport()
        with staged(self.context, options, self.extra_lights, seen) as stage:
            left_out = []
            for target in stage.targets:
                if not _is_editable(target):
                    left_out.append(target.placement.owner.name_full)
                elif target.mesh.polygons:
                    self._parts.append(_Part(target, stage.surfaces))
            layer = "light" if stage.rig.lights_surfaces else "signal"
            self._gauge = Gauge(
                stage.rig,
                stage.surfaces.parents,
                layer,
                2**options.exposure,
                local_lamps(stage.rig, layer),
                scene_shadows(stage, options) if options.shadows else None,
            )
        self.report.skipped |= seen.skipped
        if left_out:
            self.report.warnings.append(
                f"Did not refine {listed(dict.fromkeys(left_out))}: Refine needs a local mesh "
                "with its modifiers applied and its instances made real"
            )

    def _split_worst(self, left: int) -> int:
        floor, added, touched = self._queue[0][0] / _BAND, 0, {}
        for _ in range(min(_SPLITS_PER_ROUND, left // 4 + 1)):
            if not self._queue or self._queue[0][0] > floor or added == left:
                break
            _, _, part, handle = heapq.heappop(self._queue)
            bisection = touched[part] = part.opened()
            if isinstance(handle, int):
                bisection.open_face(handle)
            else:
                added += bisection.split(handle, left - added)
        fresh = (_Piece(part, *cuts.take_fresh(part.name)) for part, cuts in touched.items())
        for _ in self._measure(fresh):
            pass
        return added

    def _measure(self, pieces: Iterable[_Piece]) -> Iterator[None]:
        """Queue the triangles that are too wrong. Pauses after each batch."""
        options = self.options
        for batch in _batches(pieces):
            misfits = self._gauge.measure([piece.facets for piece in batch])
            for piece, misfit in zip(batch, misfits, strict=True):
                errors, sizes = misfit.apparent_errors, piece.facets.longest_edges()
                wrong = (errors > options.refine_tolerance) & (sizes > options.refine_spacing)
                urgency = (-errors * sizes)[wrong].tolist()
                for index, rank in zip(np.flatnonzero(wrong).tolist(), urgency, strict=True):
                    entry = (rank, next(self._tickets), piece.part, piece.handles[index])
                    heapq.heappush(self._queue, entry)
            yield

    def _replace_meshes(self) -> None:
        for part in self._parts:
            if (bisection := part.bisection) is not None and bisection.added:
                bisection.finish()
                for name in layers.baked_names(part.obj.data):
                    layers.claim(bisection.mesh, name)
                bisection.mesh.drm_bake.copied_from = ""  # or Clear Bake would share it again
                self._replaced[part.obj], part.obj.data = part.obj.data, bisection.mesh
                noun = "vertex" if bisection.added == 1 else "vertices"
                self.report.generated.append(f"{bisection.added:,} {noun} in {part.name}")

    def _conclude(self, error_type: type | None, *_: object) -> None:
        unused = set()
        for part in self._parts:
            if part.bisection is None:
                continue
            part.bisection.free()
            new, old = part.bisection.mesh, self._replaced.get(part.obj)
            if old is None or error_type is not None:
                part.obj.data = old or part.obj.data
                unused.add(new)
            elif old.users > old.use_fake_user or old in unused:
                self.report.made_single_user.append(part.obj.name)
            else:
                name, old.name = old.name, f".{old.session_uid}"
                new.name, new.use_fake_user = name, old.use_fake_user
                unused.add(old)
        remove_blocks(unused)


def _is_editable(target: Target) -> bool:
    """Whether new vertices would leave the displayed shape, and the lamps on it, as they are."""
    obj = target.placement.owner
    return (
        target.home is Home.OWN_MESH
        and not (is_foreign(obj) or is_foreign(obj.data))
        and not (carries_light(obj) and obj.drm_light.string_mode != "SINGLE")
        and obj.instance_type == "NONE"
        and all(m.type in _LINEAR_MODIFIERS or not m.show_viewport for m in obj.modifiers)
    )


def _batches(pieces: Iterable[_Piece]) -> Iterator[list[_Piece]]:
    batch, size = [], 0
    for piece in pieces:
        if piece.handles:
            batch.append(piece)
            size += len(piece.handles)
        if size >= _TRIANGLES_PER_MEASUREMENT:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
