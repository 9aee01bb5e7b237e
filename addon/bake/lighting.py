"""The light on a stage, with shadows and ambient occlusion if the options ask for them."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...core.baking.coarseness import find_coarse
from ...core.baking.lookouts import Lookouts
from ...core.baking.occlusion import occlude
from ...core.baking.options import BakeOptions
from ...core.baking.progress import in_turn
from ...core.baking.report import BakeReport
from ...core.baking.shadows import Shadows
from ...core.shading import Shading
from ..scene import arrays
from ..scene.arrays import Floats
from .casters import scene_triangles
from .stage import Stage, triangle_values

_PER_CORNER = np.empty(0, np.int32)
_PARENT_FACTOR = 2  # a mesh that holds a light is likelier to be its housing


class Lighting:
    """Copies all that it needs from the stage, so that `steps` does not touch the scene."""

    def __init__(self, stage: Stage, options: BakeOptions, report: BakeReport) -> None:
        rig, self._options = stage.rig, options
        self._layers = options.layers(rig.lights_surfaces, rig.has_points)
        self._occludes = options.ambient_occlusion and rig.tables.lights["ambient_color"].any()
        if options.ambient_occlusion and not self._occludes:
            report.warnings.append("Ambient occlusion has no effect: no light has an ambient color")
        report.warnings += _coarse_warnings(stage, options)
        self._shading = Shading(
            rig,
            stage.surfaces,
            self._layers + ["ambient"] * bool(self._occludes),
            eye=options.eye if options.use_eye else None,
            shininess=options.shininess,
            gain=2**options.exposure,
        )
        if options.shadows or self._occludes:
            self._shadows, self._lookouts = scene_shadows(stage, options), _lookouts(stage)
        if options.shadows:
            self._shading.visibility = partial(self._shadows.visibility, self._lookouts)

    def steps(self) -> Iterator[float]:
        if not self._occludes:
            return self._shading.steps()
        ambient, light = self._layer("ambient"), self._layer("light")
        occlusion = occlude(self._shadows, self._lookouts, self._options, ambient, light)
        return in_turn((1, self._shading.steps()), (4, occlusion))

    def colors(self) -> dict[str, Floats]:
        return {layer: self._layer(layer) for layer in self._layers}

    def _layer(self, layer: str) -> Floats:
        return self._shading.colors[self._shading.layers.index(layer)]


def scene_shadows(stage: Stage, options: BakeOptions) -> Shadows:
    rig, scene = stage.rig, scene_triangles(stage.survey)
    firsts = scene.firsts.tolist()
    faces = {p.name: slice(firsts[i], firsts[i + 1]) for i, p in enumerate(scene.placements)}
    radii, bodies = np.full(len(rig.copies), options.housing_radius * options.shadows), {}
    for index, carrier in enumerate(stage.carriers):
        if carrier.name in faces and rig.lights[index].string is None:
            bodies[int(rig.tables.first_lamps[index])] = faces[carrier.name]
        if stage.survey.parents.get(carrier.name) in faces:
            radii[index] *= _PARENT_FACTOR
    return Shadows(scene.casters, rig, radii[rig.lamps["light"]], bodies)


def _lookouts(stage: Stage) -> Lookouts:
    lookouts = Lookouts(stage.surfaces)
    for target in stage.targets:
        picks = arrays.corner_vertices(target.mesh) if target.domain == "POINT" else _PER_CORNER
        lookouts.add_mesh(target.span, arrays.face_sizes(target.mesh), picks)
    return lookouts


def _coarse_warnings(stage: Stage, options: BakeOptions) -> list[str]:
    targets = stage.targets
    return find_coarse(
        stage.rig,
        stage.surfaces,
        [len(target.mesh.polygons) for target in targets],
        lambda index: triangle_values(targets[index]),
        2**options.exposure,
    ).warnings(lambda index: targets[index].placement.owner.name_full)
