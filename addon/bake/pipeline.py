"""A bake from start to end: read the scene, compute, and only then write."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import bpy
from bpy.types import Context

from ...core.baking.options import BakeOptions
from ...core.baking.report import BakeReport
from ...core.errors import InputError
from ...core.lights import LightDocument
from ...core.shading import Rig, Shading
from ..scene.carriers import carries_light
from ..scene.modes import object_mode
from ..scene.reading import light_set_collection, placed_lights, scene_lights
from ..scene.survey import Survey
from ..scene.units import seconds
from ..scene.visibility import as_rendered, set_until_exit
from . import freshness
from .display import show_colors
from .sampling import sample
from .stand_ins import generated_objects, unmuted
from .storing import Storing, keep_templates
from .targets import Home, find_targets


def bake(
    context: Context, options: BakeOptions, extra_lights: LightDocument | None = None
) -> BakeReport:
    """Bake the scene's lights, and `extra_lights` besides, onto its meshes."""
    job = Bake(context, options, extra_lights)
    for _ in job.steps():
        pass
    return job.report


class Bake:
    def __init__(
        self, context: Context, options: BakeOptions, extra_lights: LightDocument | None = None
    ) -> None:
        self.context, self.scene, self.options = context, context.scene, options
        self.extra_lights = extra_lights or LightDocument()
        self.report = BakeReport()

    def steps(self) -> Iterator[float]:
        """Give the share that is done now and then. Closing early leaves the scene as it was."""
        started = time.perf_counter()
        with object_mode(self.context), self._at_frame(), ExitStack() as cleanup:
            self._read(cleanup)
            yield from self._shading.steps()
            self._write()
        self.report.seconds = time.perf_counter() - started

    def _read(self, cleanup: ExitStack) -> None:
        context, options, report = self.context, self.options, self.report
        self._generated = generated_objects(self.scene)
        owners = None
        if options.selected_only:
            owners = {self._generated.get(obj, obj) for obj in context.view_layer.objects.selected}
        with self._light_set_shown(), unmuted(self.scene), as_rendered(context):
            survey = self._survey = Survey(context, self._generated)
            rig = self._read_lights(survey)
            targets = find_targets(survey, owners, options, report.skipped)
            surfaces, broken = sample(survey, targets, options)
            for target in broken:
                report.skipped[target.placement.owner.name_full] = "a vertex has no finite position"
            self._targets = [
                t for t in targets if t.placement.owner.name_full not in report.skipped
            ]
            if not self._targets:
                raise InputError("; ".join(["There is no mesh to bake", *report.problems()]))

            muted = {
                target.placement.owner for target in self._targets if target.home is Home.STAND_IN
            }
            muted |= set(self._generated.values())
            self._fingerprint = freshness.fingerprint(survey, rig, self._lights.placements, muted)
            carriers = [
                p
                for p in survey.placements
                if p.path and p.is_object and p.owner in muted and carries_light(p.source)
            ]
            self._instanced_lights = dict(
                zip(carriers, placed_lights(survey, carriers), strict=True)
            )
            if templates := keep_templates(self._targets):
                cleanup.callback(bpy.data.batch_remove, templates)
        self._shading = Shading(
            rig,
            surfaces,
            options.layers(rig.lights_surfaces, rig.has_points),
            eye=options.eye if options.use_eye else None,
            shininess=options.shininess,
            gain=2**options.exposure,
        )

    def _read_lights(self, survey: Survey) -> Rig:
        self._lights = scene_lights(survey, not self.extra_lights, self.options.light_set)
        self.report.warnings += self._lights.notes
        document = self._lights.document.merged(self.extra_lights)
        if not document:
            raise InputError("; ".join(["There are no lights to bake", *self._lights.notes]))
        rig = Rig(document, seconds(self.scene))
        self.report.lamps = len(rig.lamps)
        return rig

    def _write(self) -> None:
        colors = dict(zip(self._shading.layers, self._shading.colors, strict=True))
        storing = Storing(self._survey, self._instanced_lights, colors, self.options, self.report)
        storing.store(self._targets, self._generated)
        freshness.record(self.scene, self.options, self._fingerprint)
        show_colors()
        self.report.attributes = [storing.names[layer] for layer in colors]
        self.report.values = sum(len(target.span) for target in self._targets)

    @contextmanager
    def _at_frame(self) -> Iterator[None]:
        with ExitStack() as stack:
            if self.options.use_frame:
                stack.callback(
                    self.scene.frame_set,
                    self.scene.frame_current,
                    subframe=self.scene.frame_subframe,
                )
                self.scene.frame_set(self.options.frame)
            yield

    @contextmanager
    def _light_set_shown(self) -> Iterator[None]:
        """Naming a set asks for its lights, even if it is hidden to look at another."""
        with ExitStack() as stack:
            if self.options.light_set:
                set_until_exit(
                    stack, light_set_collection(self.options.light_set), "hide_render", False
                )
            yield
