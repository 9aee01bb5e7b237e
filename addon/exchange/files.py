"""Opening a file of any format as the current scene, and saving the scene in any format."""

import logging
from pathlib import Path

import bpy
from bpy.types import Context

from ...core.errors import InputError, located
from ...core.files import replacing
from ...core.formats.document import read_lights, write_lights
from ...core.formats.kinds import kind_of
from ..bake.stand_ins import generated_objects, unmuted
from ..scene.reading import SceneLights, scene_lights
from ..scene.survey import Survey
from ..scene.visibility import as_rendered
from ..scene.writing import add_as_collection

_IMPORTERS = {
    "gltf": "import_scene.gltf",
    "usd": "wm.usd_import",
    "fbx": "import_scene.fbx",
    "obj": "wm.obj_import",
    "ply": "wm.ply_import",
}


def open_scene(path: Path) -> list[str]:
    """Replace everything that is open by the file. Returns notes on what was left out."""
    kind = kind_of(path).name
    if kind == "json":
        document = read_lights(path)
        _new_file()
        add_as_collection(document, bpy.context.scene, path.stem)
        return []
    with located(path):
        path.open("rb").close()  # Blender's own messages for a missing file are obscure
        if kind == "blend":
            _run("wm.open_mainfile", path, use_scripts=False)
        else:
            _new_file()
            _run(_IMPORTERS[kind], path)
    return []


def save_scene(path: Path) -> list[str]:
    """Write the current scene. Returns notes on what the format cannot hold."""
    if kind_of(path, writing=True).name == "json":
        lights = authored_lights(bpy.context)
        write_lights(lights.document, path)
        return lights.notes
    # The temporary file lies in the same folder, so relative paths are remapped rightly.
    with replacing(path) as temporary:
        _run("wm.save_as_mainfile", temporary, copy=True, relative_remap=True)
    return []


def authored_lights(context: Context) -> SceneLights:
    """The lights that a bake of the whole scene would use."""
    generated = generated_objects(context.scene)
    with unmuted(context.scene), as_rendered(context):
        return scene_lights(Survey(context, generated))


def _new_file() -> None:
    # Factory *settings* would disable the extension and delete its wheels.
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def _run(operator: str, path: Path, **options: object) -> None:
    group, name = operator.split(".")
    quiet_below = logging.root.manager.disable
    logging.disable(logging.INFO)  # the glTF add-on logs a line for every object
    try:
        result = getattr(getattr(bpy.ops, group), name)(filepath=str(path.resolve()), **options)
    except AttributeError:
        raise InputError(f"this Blender has no operator {operator}") from None
    except RuntimeError as error:
        lines = [
            line for line in str(error).splitlines() if line and not line.startswith("Location")
        ]
        raise InputError(lines[-1].removeprefix("Error: ")) from None
    finally:
        logging.disable(quiet_below)
    if "FINISHED" not in result:
        raise InputError("Blender could not read or write it")
