"""Opening, adding and saving a scene in any format."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import bpy
from bpy.types import Collection, Context

from ...core.errors import InputError, located
from ...core.files import replacing
from ...core.formats.document import write_lights
from ...core.formats.kinds import kind_of, read_scene, write_scene
from ...core.formats.staging import texture_folder
from ..bake.stand_ins import generated_objects, unmuted
from ..scene.carriers import carries_light
from ..scene.modes import object_mode
from ..scene.native import is_native
from ..scene.reading import SceneLights, scene_lights
from ..scene.survey import Survey
from ..scene.visibility import as_rendered, set_until_exit
from .from_core import add_scene
from .gltf_export import export_gltf
from .gltf_import import import_gltf
from .importing import new_collection
from .ply_import import import_ply
from .running import NOT_WHOLE, run
from .to_core import core_scene
from .usd_export import export_usd
from .usd_import import import_usd

_ANNOTATED_IMPORTERS = {"gltf": import_gltf, "usd": import_usd, "ply": import_ply}
_PLAIN_IMPORTERS = {"fbx": "import_scene.fbx", "obj": "wm.obj_import"}


def open_scene(path: Path, airport: str = "") -> list[str]:
    """Replace everything that is open by the file. Returns notes on what was left out."""
    if kind_of(path).name == "blend":
        with located(path):
            path.open("rb").close()  # Blender's own messages for a missing file are obscure
            run("wm.open_mainfile", path, use_scripts=False)
        return []
    # Factory *settings* would disable the extension and delete its wheels.
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return import_scene(bpy.context, path, airport)[1]


def import_scene(context: Context, path: Path, airport: str = "") -> tuple[Collection, list[str]]:
    """Add a file in a new collection, or change nothing. Also returns notes."""
    kind = kind_of(path)
    if kind.name == "blend":
        raise InputError(f"{path}: use File > Append for a .blend file")
    content = None if kind.needs_blender else read_scene(path, airport)
    with located(path), new_collection(context, path.stem) as collection:
        if content is not None:
            add_scene(content, context, collection)
            return collection, content.notes
        path.open("rb").close()
        if kind.name in _ANNOTATED_IMPORTERS:
            return collection, _ANNOTATED_IMPORTERS[kind.name](context, path, collection)
        run(_PLAIN_IMPORTERS[kind.name], path)
        return collection, []


def save_scene(path: Path, unlit: bool = False) -> list[str]:
    """Write the current scene. Returns notes on what the format cannot hold.

    `unlit` asks glTF viewers to show baked colors as they are.
    """
    context, kind = bpy.context, kind_of(path, writing=True)
    if kind.name == "json":
        lights = authored_lights(context)
        write_lights(lights.document, path)
        return lights.notes
    if kind.name == "blend":
        # The temporary file lies in the same folder, so relative paths are remapped rightly.
        with replacing(path) as temporary:
            run("wm.save_as_mainfile", temporary, copy=True, relative_remap=True)
            _check_whole(temporary)
        return []
    with object_mode(context), _as_exported(context), as_rendered(context):
        if kind.name == "gltf":
            return export_gltf(context, path, unlit)
        if kind.name == "usd":
            return export_usd(context, path)
        has_textures = kind.name not in ("ply", "csv")
        content = core_scene(context, texture_folder(path.resolve()) if has_textures else None)
    return content.notes + write_scene(content, path)


def authored_lights(context: Context) -> SceneLights:
    """The lights that a bake of the whole scene would use."""
    generated = generated_objects(context.scene)
    with unmuted(context.scene), as_rendered(context):
        return scene_lights(Survey(context, generated))


@contextmanager
def _as_exported(context: Context) -> Iterator[None]:
    """Hide the lights that repeat DRM lights for renders. Show groups, where scopes start."""
    objects = list(context.scene.objects)
    parents = {obj.parent for obj in objects}
    with ExitStack() as stack:
        for obj in objects:
            if obj.type == "LIGHT" and not is_native(obj):
                set_until_exit(stack, obj, "hide_render", True)
            elif obj.type == "EMPTY" and obj in parents and obj.instance_type == "NONE":
                set_until_exit(stack, obj, "hide_render", obj.hide_render and carries_light(obj))
        yield


def _check_whole(blend: Path) -> None:
    """Blender reports success when the disk fills up under a compressed file."""
    with blend.open("rb") as file:
        is_plain = file.read(7) == b"BLENDER"
        file.seek(max(blend.stat().st_size - 4, 0))
        if not is_plain and file.read() != b"\xb1\xea\x92\x8f":  # ends Zstandard's seek table
            raise InputError(NOT_WHOLE)
