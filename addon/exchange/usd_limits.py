"""Measuring a USD file before it is composed, since each reference can double its size."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from ...core.errors import located
from ...core.formats.limits import MOST_BLENDER_DEPTH, Limit, times_placed
from .usd_lights import pxr

INSTANCES = Limit(100_000_000, "instances of point instancers")


def open_stage(path: Path) -> Any:
    usd = pxr()
    try:
        if root := usd.Sdf.Layer.FindOrOpen(str(path)):
            times_placed(root.pseudoRoot, _parts_of, _place_of, most_depth=MOST_BLENDER_DEPTH)
        stage = usd.Usd.Stage.Open(str(path))
    finally:
        _linked.cache_clear()  # USD does not read a layer again while it is open
    _check_instancers(stage)
    return stage


def _parts_of(spec: Any) -> Iterator[Any]:
    """The children of a prim's spec, and the specs that its arcs bring in."""
    layer = spec.layer
    yield from spec.nameChildren
    if spec == layer.pseudoRoot:
        yield from (other.pseudoRoot for other in _sublayers(layer))
        return
    for name, choices in spec.variantSets.items():
        variants = {variant.name: variant for variant in choices.variantList}
        # Where a stronger layer chooses, any one variant stands for the others.
        if chosen := variants.get(spec.variantSelections.get(name) or min(variants, default="")):
            yield chosen.primSpec
    for arcs in (spec.referenceList, spec.payloadList):
        for arc in arcs.GetAddedOrExplicitItems():
            if other := _linked(layer, arc.assetPath) if arc.assetPath else layer:
                yield from _specs_at(other, arc.primPath or other.defaultPrim)
    for paths in (spec.inheritPathList, spec.specializesList):
        for path in paths.GetAddedOrExplicitItems():
            yield from _specs_at(layer, path)


def _specs_at(layer: Any, path: Any) -> Iterator[Any]:
    stack = [layer]
    for current in stack:
        stack += [other for other in _sublayers(current) if other not in stack]
    return filter(None, (current.GetPrimAtPath(path) for current in stack if path))


def _sublayers(layer: Any) -> Iterator[Any]:
    return filter(None, (_linked(layer, name) for name in layer.subLayerPaths))


@cache
def _linked(anchor: Any, name: str) -> Any:
    usd = pxr()
    try:
        return usd.Sdf.Layer.FindOrOpenRelativeToLayer(anchor, name)
    except usd.Tf.ErrorException:
        return None  # the stage lists what it cannot open


def _place_of(spec: Any) -> str:
    return f"{spec.path!s:.200} in {Path(spec.layer.identifier).name}"


def _check_instancers(stage: Any) -> None:
    """The instancers among an instancer's prototypes multiply."""
    usd, counts = pxr(), dict[Any, int]()
    for prim in stage.Traverse(usd.Usd.TraverseInstanceProxies()):
        if prim.IsA(usd.UsdGeom.PointInstancer):
            path = prim.GetPath()
            outer = next(
                (counts[above] for above in path.GetAncestorsRange() if above in counts), 1
            )
            count = usd.UsdGeom.PointInstancer(prim).GetInstanceCount(stage.GetStartTimeCode())
            counts[path] = outer * count
            with located(path):
                INSTANCES.check(counts[path])
