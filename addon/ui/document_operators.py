"""Importing and exporting light documents."""

from pathlib import Path

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Menu, Operator
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ...core.errors import located
from ...core.formats.document import read_lights, write_lights
from ...core.wording import counted
from ..exchange.files import authored_lights
from ..scene.writing import add_as_collection
from .operator import Reporting


class DRM_LIGHTS_OT_import_lights(Reporting, Operator, ImportHelper):
    """Add the lights of a JSON light document, in a new collection"""

    bl_idname = "drm_lights.import_lights"
    bl_label = "Import DRM Lights"

    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def run(self, context: Context) -> None:
        path = Path(bpy.path.abspath(self.filepath))
        document = read_lights(path)
        with located(path):
            add_as_collection(document, context.scene, path.stem)
        self.report({"INFO"}, f"Imported {counted(len(document), 'light')}")


class DRM_LIGHTS_OT_export_lights(Reporting, Operator, ExportHelper):
    """Write the lights that a bake would use to a JSON light document, in world meters"""

    bl_idname = "drm_lights.export_lights"
    bl_label = "Export DRM Lights"
    bl_options = {"REGISTER"}

    filename_ext = ".json"
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def run(self, context: Context) -> None:
        lights = authored_lights(context)
        write_lights(lights.document, bpy.path.abspath(self.filepath))
        self.warn(lights.notes)
        self.report({"INFO"}, f"Exported {counted(len(lights.document), 'light')}")


def _import_menu(menu: Menu, context: Context) -> None:
    menu.layout.operator(DRM_LIGHTS_OT_import_lights.bl_idname, text="DRM Lights (.json)")


def _export_menu(menu: Menu, context: Context) -> None:
    menu.layout.operator(DRM_LIGHTS_OT_export_lights.bl_idname, text="DRM Lights (.json)")


CLASSES = (DRM_LIGHTS_OT_import_lights, DRM_LIGHTS_OT_export_lights)
MENUS = (("TOPBAR_MT_file_import", _import_menu), ("TOPBAR_MT_file_export", _export_menu))
