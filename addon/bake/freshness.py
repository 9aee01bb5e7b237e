"""Whether a bake still matches its scene."""

import json
import zlib
from collections import Counter
from collections.abc import Container, Mapping, Sequence

import bpy
import orjson
from bpy.types import Collection, Context, Object, Scene

from ...core.baking.options import BakeOptions
from ...core.errors import InputError
from ...core.lights.scope import Scope
from ...core.shading import Rig
from ...core.shading.digests import light_digests, shape_digest
from ..scene import arrays
from ..scene.reading import scene_lights
from ..scene.survey import Placement, Survey
from ..scene.units import seconds
from ..scene.visibility import geometry_mismatches, is_rendered
from .casters import casts_shadows
from .sampling import is_smooth
from .stand_ins import generated_objects

Fingerprint = dict[str, int]
"""A digest of what each object, by name, gave to a bake."""

_SCOPES = ""  # the entry for which lights reach which meshes; no object has this name


def fingerprint(
    survey: Survey,
    rig: Rig,
    carriers: Sequence[Placement],
    muted: Container[Object],
    shapes: Mapping[Placement, int],
) -> Fingerprint:
    """The instances of `muted` owners are left out: the baked scene does not evaluate them.

    `shapes` spares reading the meshes that have a known `shape_digest`.
    """
    digests: Fingerprint = {_SCOPES: 0}

    def add(placement: Placement, value: int) -> None:
        name = placement.owner.name_full if placement.path else placement.name
        digests[name] = digests.get(name, 0) + value

    of_lights, scopes = light_digests(rig), rig.scopes(survey.parents)
    for placement, value in zip(carriers, of_lights, strict=False):
        if not (placement.path and placement.owner in muted):
            add(placement, value)
    for placement in survey.placements:
        is_muted = muted and placement.owner in muted
        if is_muted and not placement.path:
            add(placement, zlib.crc32(survey.to_meters(placement)))
        # A hidden instancer has no mesh before a bake, and an empty one after.
        if placement.mesh and len(placement.mesh.vertices) and not (is_muted and placement.path):
            add(placement, value := _mesh_digest(survey, placement, shapes.get(placement)))
            if (scope := scopes.of(placement.name)) != Scope():
                own = sum(of_lights[index] for index in scope.own)
                digests[_SCOPES] += zlib.crc32(f"{own} {scope.sharing}".encode(), value)
    return digests


def record(scene: Scene, options: BakeOptions, digests: Fingerprint) -> None:
    records, name = scene.drm_bake.records, options.attribute_names()["light"]
    if name in records and options.selected_only:
        return  # the other objects are as old as they were
    entry = records.get(name) or records.add()
    entry.name, entry.options = name, json.dumps(options.to_json())
    entry.fingerprint = orjson.dumps(digests).decode()


def out_of_date(context: Context) -> list[str]:
    """The light attributes whose lights or meshes have changed. Changes nothing in the scene."""
    scene = context.scene
    if not scene.drm_bake.records:
        return []
    generated = generated_objects(scene)
    survey = Survey(context, generated)
    # What the viewport hides or shapes otherwise cannot be compared, and counts as unchanged.
    hidden = survey.rendered - {placement.owner for placement in survey.placements}
    unseen = {obj.name_full for obj in hidden}
    unseen |= {mismatch.item.id_data.name_full for mismatch in geometry_mismatches()}
    if unseen:
        unseen.add(_SCOPES)
    stale = []
    for entry in scene.drm_bake.records:
        options = BakeOptions.from_json(json.loads(entry.options))
        if options.use_frame and options.frame != scene.frame_current:
            continue
        light_set: Collection | None = bpy.data.collections.get(options.light_set)
        if light_set and not is_rendered(light_set, context.view_layer):
            continue
        try:
            lights = scene_lights(survey, light_set=options.light_set)
            rig = Rig(lights.resolved(), seconds(scene))
        except InputError:
            stale.append(entry.name)
            continue
        now = fingerprint(survey, rig, lights.placements, set(generated.values()), {})
        if _compared(json.loads(entry.fingerprint), unseen) != _compared(now, unseen):
            stale.append(entry.name)
    return stale


def _compared(digests: Fingerprint, unseen: Container[str]) -> Counter[int]:
    """The digests without their names, so that renaming changes nothing."""
    return Counter(value for name, value in digests.items() if name not in unseen)


def _mesh_digest(survey: Survey, placement: Placement, shape: int | None) -> int:
    mesh = placement.mesh
    assert mesh is not None
    if mesh.is_editmode:
        return 0
    if shape is None:
        normals = mesh.vertex_normals if is_smooth(mesh) else mesh.corner_normals
        shape = shape_digest(arrays.positions(mesh), arrays.read(normals, "vector", 3))
    summary = f"{shape} {len(mesh.loops)} {casts_shadows(placement)}".encode()
    return zlib.crc32(summary, zlib.crc32(survey.to_meters(placement)))
