"""Measuring a glTF file before Blender's importer, which builds whatever a file asks for."""

import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ..errors import InputError, located
from ..files import MEGABYTE
from ..lights.fields import place_in_list
from .document import parse_json
from .limits import CORNERS, MOST_BLENDER_DEPTH, NODES, Budget, Limit, times_placed

MOST_MEGABYTES = 4096
VALUES = Limit(4 * CORNERS.most, "values in accessors")

_BYTES = Limit(MOST_MEGABYTES * MEGABYTE, "bytes")
_GLB_HEAD = struct.Struct("<4s8xI4x")
_SCENE = -1


def check_gltf(path: Path) -> None:
    size = Budget(_BYTES)
    size.spend(path.stat().st_size)
    content = parse_json(_json_of(path), may_repeat=True)
    try:
        for index, buffer in enumerate(content.get("buffers", ())):
            if not (uri := buffer.get("uri", "data:")).startswith("data:"):
                with located(place_in_list("buffer", index, uri)):
                    if not (file := path.parent / unquote(uri).replace("\\", "/")).is_file():
                        raise InputError("there is no such file")
                    size.spend(file.stat().st_size)
        counts = [max(accessor["count"], 0) for accessor in content.get("accessors", ())]
        _check_meshes(content.get("meshes", ()), counts)
        VALUES.check(sum(counts))
        _check_nodes(content.get("nodes", ()), counts)
    except (AttributeError, LookupError, TypeError) as error:
        raise InputError(f"its buffers, meshes or nodes are malformed: {error!r:.200}") from None


def _json_of(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(_GLB_HEAD.size)
        magic, length = _GLB_HEAD.unpack(head.ljust(_GLB_HEAD.size))
        if magic != b"glTF":
            data = head + file.read()
        elif _GLB_HEAD.size + length <= path.stat().st_size:
            data = file.read(length)
        else:
            raise InputError("the file is cut short")
    return data.decode(errors="replace")


def _check_meshes(meshes: Any, counts: list[int]) -> None:
    """An accessor needs no data, and is written out for each primitive that names it."""
    corners = Budget(CORNERS)
    for index, mesh in enumerate(meshes):
        with located(place_in_list("mesh", index, mesh.get("name"))):
            for primitive in mesh["primitives"]:
                # Primitives may pick a few vertices each out of one long accessor.
                picks = primitive.get("indices", primitive["attributes"].get("POSITION"))
                corners.spend(0 if picks is None else counts[picks])


def _check_nodes(nodes: Any, counts: list[int]) -> None:
    NODES.check(len(nodes))
    children = {index: node.get("children", ()) for index, node in enumerate(nodes)}
    inner = {child for some in children.values() for child in some}
    children[_SCENE] = children.keys() - inner

    def place_of(index: int) -> str:
        return (
            "scene" if index == _SCENE else place_in_list("node", index, nodes[index].get("name"))
        )

    def copies_of(index: int) -> int:
        extensions = {} if index == _SCENE else nodes[index].get("extensions", {})
        attributes = extensions.get("EXT_mesh_gpu_instancing", {}).get("attributes", {})
        return max((counts[accessor] for accessor in attributes.values()), default=1)

    # A child that is missing is reported when the nodes are read.
    times_placed(
        _SCENE,
        lambda i: filter(children.__contains__, children[i]),
        place_of,
        copies_of,
        MOST_BLENDER_DEPTH,
    )
