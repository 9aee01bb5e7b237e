"""The file formats, told apart by their extensions."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError


@dataclass(frozen=True)
class Kind:
    name: str
    suffixes: tuple[str, ...]
    needs_blender: bool = True
    writable: bool = False


KINDS = (
    Kind("json", (".json",), needs_blender=False, writable=True),
    Kind("blend", (".blend",), writable=True),
    Kind("gltf", (".gltf", ".glb")),
    Kind("usd", (".usd", ".usda", ".usdc", ".usdz")),
    Kind("fbx", (".fbx",)),
    Kind("obj", (".obj",)),
    Kind("ply", (".ply",)),
)


def kind_of(path: Path, writing: bool = False) -> Kind:
    kinds = [kind for kind in KINDS if kind.writable or not writing]
    for kind in kinds:
        if path.name.lower().endswith(kind.suffixes):
            return kind
    suffixes = " ".join(suffix for kind in kinds for suffix in kind.suffixes)
    raise InputError(
        f"{path}: cannot {'write' if writing else 'read'} this format; use one of {suffixes}"
    )
