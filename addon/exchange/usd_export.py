"""USD through Blender's exporter, with lights and bakes added to its stage afterwards."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import is_zipfile

import numpy as np
from bpy.types import Context

from ...core.errors import InputError
from ...core.formats import annotations
from ...core.formats.annotations import as_text
from ...core.formats.axes import frame_of
from ...core.formats.nearest import further_lamps, losses, nearest
from ...core.formats.notes import Remark
from ...core.formats.staging import staged, texture_folder
from ...core.lights import Source
from ...core.wording import listed
from ..scene.survey import Placement
from .exporting import Exported, NodeFinder
from .running import NOT_WHOLE, run
from .usd_lights import LAYERS, LIGHT, NAME, OBJECT_NAME, SHARED, inputs_of, pxr, usd_errors


def export_usd(context: Context, path: Path) -> list[str]:
    with staged(path) as temporary, usd_errors(NOT_WHOLE):
        usd, exported = pxr(), Exported(context, convert_native=True)
        if path.suffix.lower() == ".usdz":
            with TemporaryDirectory() as folder:
                _write(exported, layer := Path(folder, "scene.usdc"))
                package = Path(folder, "scene.usdz")
                source = usd.Sdf.AssetPath(str(layer))
                # It reports success when only the end of the archive is missing.
                if not (
                    usd.UsdUtils.CreateNewUsdzPackage(source, str(package)) and is_zipfile(package)
                ):
                    raise InputError("USD could not pack the scene; the disk may be full")
                temporary.write_bytes(package.read_bytes())
        else:
            _write(exported, written := temporary.with_suffix(temporary.suffix.lower()))
            written.replace(temporary)
    color_space = Remark("displayColor holds the bake, in linear color")
    notes = exported.notes + [color_space] * bool(exported.layers)
    if moving := [obj.name for obj in context.scene.objects if obj.animation_data]:
        notes.append(f"Wrote the current frame alone, without the animation of {listed(moving)}")
    return notes + losses(exported.document)


def _write(exported: Exported, path: Path) -> None:
    run(
        "wm.usd_export",
        path,
        evaluation_mode="VIEWPORT",  # as in a bake
        export_subdivision="TESSELLATE",
        export_shapekeys=False,  # so that they are applied, as are poses
        export_armatures=False,
        export_lights=False,
        convert_world_material=False,
        export_custom_properties=True,
        author_blender_name=True,
        allow_unicode=True,
    )
    usd = pxr()
    stage = usd.Usd.Stage.Open(str(path))
    if not stage.HasAuthoredMetadata("upAxis"):  # the empty file that the exporter starts with
        raise InputError(NOT_WHOLE)
    usd.UsdGeom.SetStageMetersPerUnit(stage, exported.unit)
    _Annotating(stage, exported).annotate()
    if (textures := path.with_name("textures")).is_dir():
        own = textures.rename(texture_folder(path)).name
        usd.UsdUtils.ModifyAssetPaths(
            stage.GetRootLayer(), lambda asset: asset.replace("./textures/", f"./{own}/", 1)
        )
    if not stage.GetRootLayer().Save():
        raise InputError(NOT_WHOLE)


def _identifiers(name: str) -> list[str]:
    """A name as USD can spell it. Versions of Blender differ on one that starts with a digit."""
    spelled = "".join(letter if f"_{letter}".isidentifier() else "_" for letter in name)
    return [spelled] if spelled.isidentifier() else [f"_{spelled}", f"_{spelled[1:]}"]


class _Annotating:
    def __init__(self, stage: Any, exported: Exported) -> None:
        self.usd, self.stage, self.exported = pxr(), stage, exported
        self.prims = [prim for prim in stage.Traverse() if prim.HasAttribute(OBJECT_NAME)]
        self.names = [prim.GetAttribute(OBJECT_NAME).Get() for prim in self.prims]
        cache = self.usd.UsdGeom.XformCache()
        matrices = [np.array(cache.GetLocalToWorldTransform(prim)).T for prim in self.prims]
        self.worlds = np.reshape(matrices, (-1, 4, 4))
        self.finder = NodeFinder(self.names, self.worlds[:, :3, 3])

    def annotate(self) -> None:
        exported, stage = self.exported, self.stage
        layers = {obj.name: names for obj, names in exported.layers.items()}
        bare = {obj.name for obj in exported.bare_strings}
        for prim, name in zip(self.prims, self.names, strict=True):
            for child in (prim, *prim.GetChildren()):
                if child.IsA(self.usd.UsdGeom.Gprim) and child != prim and name in bare:
                    stage.RemovePrim(child.GetPath())
                elif child.IsA(self.usd.UsdGeom.Mesh) and name in layers:
                    self._show_bake(child, layers[name])
        for placement in exported.aggregates:
            if (index := self.finder.find(placement.source.name, placement)) is not None:
                self._set_text(self.prims[index], NAME, placement.name)
        lights = zip(exported.carriers, exported.document, exported.resolved, strict=True)
        for placement, authored, light in lights:
            parent, world = self._parent_for(placement)
            self._add(parent, world, nearest(light), annotations.light_json(authored))
            for lamp in further_lamps(light):
                self._add(parent, world, lamp, annotations.FURTHER_LAMP)
        if exported.document:
            self._set_text(
                self._root(), SHARED, as_text(annotations.shared_json(exported.document))
            )

    def _root(self) -> Any:
        if not self.stage.GetDefaultPrim():
            self.stage.SetDefaultPrim(self.stage.DefinePrim("/root", "Xform"))
        return self.stage.GetDefaultPrim()

    def _parent_for(self, placement: Placement) -> tuple[Any, Any]:
        if (index := self.finder.find(placement.source.name, placement)) is not None:
            self._set_text(self.prims[index], NAME, placement.name)
        elif placement.source.parent:  # Blender writes no prim for an object that is a light
            index = self.finder.find(placement.source.parent.name, placement)
        if index is None or not np.linalg.det(self.worlds[index]):
            return self._root(), np.eye(4)
        return self.prims[index], self.worlds[index]

    def _add(self, parent: Any, world: Any, light: Source, annotation: dict[str, Any]) -> None:
        usd, unit = self.usd, self.exported.unit
        name = _identifiers(light.name)[0]
        while parent.GetChild(name):
            name += "_light"
        kind, inputs = inputs_of(light, unit)
        prim = self.stage.DefinePrim(parent.GetPath().AppendChild(name), kind)
        if "shaping:cone:angle" in inputs:
            usd.UsdLux.ShapingAPI.Apply(prim)
        for key, value in inputs.items():
            prim.GetAttribute(f"inputs:{key}").Set(value)
        frame = frame_of(light)
        frame[:3, 3] /= unit
        local = usd.Gf.Matrix4d(np.linalg.solve(world, frame).T.tolist())
        usd.UsdGeom.Xformable(prim).AddTransformOp().Set(local)
        self._set_text(prim, LIGHT, as_text(annotation))

    def _show_bake(self, prim: Any, names: list[str]) -> None:
        usd = self.usd
        primvars = usd.UsdGeom.PrimvarsAPI(prim)
        stored = {key: name for name in names for key in _identifiers(name)}
        stored = {key: name for key, name in stored.items() if primvars.HasPrimvar(key)}
        if stored:
            shown = primvars.GetPrimvar(next(iter(stored)))
            colors = np.array(shown.ComputeFlattened(), np.float32)[:, :3].copy()
            display = usd.UsdGeom.Mesh(prim).CreateDisplayColorPrimvar(shown.GetInterpolation())
            display.Set(usd.Vt.Vec3fArray.FromNumpy(colors))
            self._set_text(
                prim, LAYERS, as_text({"version": annotations.VERSION, "layers": stored})
            )

    def _set_text(self, prim: Any, name: str, text: str) -> None:
        prim.CreateAttribute(name, self.usd.Sdf.ValueTypeNames.String).Set(text)
