"""File > Import and File > Export, for light documents and for whole scenes."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Menu, Operator
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ...core.formats.kinds import KINDS, Kind
from ...core.formats.notes import remarks_and_warnings
from ...core.wording import counted
from ..scene.carriers import carries_light
from .operator import Reporting

# Blender's own entries serve the others as well as ours would.
_IMPORTED = [kind for kind in KINDS if kind.name not in ("blend", "fbx", "obj")]
_EXPORTED = [kind for kind in _IMPORTED if kind.writable]

_FORMATS = {
    ".json": "Light Document",
    ".glb": "glTF Binary",
    ".gltf": "glTF Separate",
    ".usdc": "USD Binary",
    ".usda": "USD Text",
    ".usdz": "USD Package",
    ".x3d": "X3D",
    ".x3dv": "X3D Classic",
    ".wrl": "VRML97",
    ".flt": "OpenFlight",
    ".ply": "PLY",
    ".csv": "CSV",
}


def _patterns(kinds: list[Kind]) -> str:
    return ";".join(f"*{suffix}" for kind in kinds for suffix in kind.suffixes)


class DRM_LIGHTS_OT_import_lights(Reporting, Operator, ImportHelper):
    """Add the lights of a file, and its geometry and baked colors, in a new collection"""

    bl_idname = "drm_lights.import_lights"
    bl_label = "Import DRM Lights"

    filter_glob: StringProperty(default=_patterns(_IMPORTED), options={"HIDDEN", "SKIP_SAVE"})
    airport: StringProperty(
        name="Airport",
        description="The code of the airport to read, if an apt.dat file holds several",
        options={"SKIP_SAVE"},
    )

    def draw(self, context: Context) -> None:
        if self.filter_glob.startswith("*.dat") or ".dat" in Path(self.filepath.lower()).suffixes:
            self.layout.use_property_split, self.layout.use_property_decorate = True, False
            self.layout.prop(self, "airport")

    def run(self, context: Context) -> None:
        from ..exchange.files import import_scene  # the formats load on first use

        path = Path(bpy.path.abspath(self.filepath))
        collection, notes = import_scene(context, path, self.airport.strip())
        objects = list(collection.all_objects)
        lights = sum(map(carries_light, objects))
        others = f" and {counted(len(objects) - lights, 'other object')}" * (len(objects) > lights)
        _report(self, f"Imported {counted(lights, 'light')}{others}", notes)


class DRM_LIGHTS_OT_export_lights(Reporting, Operator, ExportHelper):
    """Write the scene's lights and, where the format holds them, its meshes with their bake"""

    bl_idname = "drm_lights.export_lights"
    bl_label = "Export DRM Lights"
    bl_options = {"REGISTER"}

    filter_glob: StringProperty(default=_patterns(_EXPORTED), options={"HIDDEN", "SKIP_SAVE"})
    suffix: EnumProperty(
        name="Format",
        description="The extension that the file browser adds. The file's own sets the format",
        items=[
            (suffix, f"{label} ({suffix})", "", number)
            for number, (suffix, label) in enumerate(_FORMATS.items())
        ],
    )
    unlit: BoolProperty(
        name="Unlit", description="Have viewers show baked colors as they are, with no light added"
    )

    @property
    def filename_ext(self) -> str:
        return str(self.suffix)

    def check(self, context: Context) -> bool:
        """Follow the Format menu, but keep another extension of that format if one is typed."""
        suffixes = next(kind.suffixes for kind in _EXPORTED if self.suffix in kind.suffixes)
        if self.filepath.lower().endswith(tuple(set(suffixes) - _FORMATS.keys())):
            return False
        return bool(ExportHelper.check(self, context))

    def draw(self, context: Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.layout.prop(self, "suffix")
        if self.suffix in (".glb", ".gltf"):
            self.layout.prop(self, "unlit")

    def run(self, context: Context) -> None:
        from ..exchange.files import save_scene

        path = Path(bpy.path.abspath(self.filepath))
        _report(self, f"Exported {path.name}", save_scene(path, self.unlit))


def _report(operator: Any, summary: str, notes: list[str]) -> None:
    """The status bar shows only the last line."""
    remarks, warnings = remarks_and_warnings(notes)
    for remark in remarks:
        operator.report({"INFO"}, remark)
    operator.warn(warnings)
    if warnings:
        summary += f", with {counted(len(warnings), 'note')}; click here to read"
    operator.report({"INFO"}, summary)


class DRM_LIGHTS_MT_import(Menu):
    bl_label = "DRM Lights"

    def draw(self, context: Context) -> None:
        for kind in _IMPORTED:
            entry = _entry(self, DRM_LIGHTS_OT_import_lights, kind)
            entry.filter_glob = _patterns([kind])


class DRM_LIGHTS_MT_export(Menu):
    bl_label = "DRM Lights"

    def draw(self, context: Context) -> None:
        for kind in _EXPORTED:
            _entry(self, DRM_LIGHTS_OT_export_lights, kind).suffix = kind.suffixes[0]


def _entry(menu: Menu, operator: Any, kind: Kind) -> Any:
    suffixes = [suffix for suffix in kind.suffixes if suffix in _FORMATS] or kind.suffixes
    return menu.layout.operator(operator.bl_idname, text=f"{kind.label} ({'/'.join(suffixes)})")


def _import_menu(menu: Menu, context: Context) -> None:
    menu.layout.menu(DRM_LIGHTS_MT_import.__name__)


def _export_menu(menu: Menu, context: Context) -> None:
    menu.layout.menu(DRM_LIGHTS_MT_export.__name__)


CLASSES = (
    DRM_LIGHTS_OT_import_lights,
    DRM_LIGHTS_OT_export_lights,
    DRM_LIGHTS_MT_import,
    DRM_LIGHTS_MT_export,
)
MENUS = (("TOPBAR_MT_file_import", _import_menu), ("TOPBAR_MT_file_export", _export_menu))
