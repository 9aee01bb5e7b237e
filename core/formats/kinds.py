"""The file formats, told apart by their extensions, and those that need no Blender."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from ..collector import collector_paused
from ..errors import InputError
from ..scene import Scene


@dataclass(frozen=True)
class Kind:
    name: str
    label: str
    suffixes: tuple[str, ...]
    module: str = ""
    """Beside this one, with `read_scene` and `write_scene`. Without it, Blender does the work."""
    writable: bool = True
    blender_reads: bool = False

    @property
    def needs_blender(self) -> bool:
        """To be read. To be written, a format needs it only if it has no `module`."""
        return self.blender_reads or not self.module


_X3D = (".x3d", ".x3dv", ".wrl", ".vrml")
_COMPRESSED_X3D = (".x3dz", ".x3dvz", ".wrz", ".x3d.gz", ".x3dv.gz", ".wrl.gz")

KINDS = (
    Kind("json", "Light Document", (".json",), "light_scene"),
    Kind("blend", "Blender", (".blend",)),
    Kind("gltf", "glTF", (".glb", ".gltf")),
    Kind("usd", "USD", (".usdc", ".usda", ".usdz", ".usd")),
    Kind("x3d", "X3D, VRML97", _X3D + _COMPRESSED_X3D, "x3d"),
    Kind("flt", "OpenFlight", (".flt",), "openflight"),
    Kind("ply", "PLY", (".ply",), "vertex_tables", blender_reads=True),
    Kind("csv", "CSV", (".csv",), "vertex_tables"),
    Kind("apt", "Airport", (".dat", ".dat.gz"), "apt", writable=False),
    Kind("fbx", "FBX", (".fbx",), writable=False),
    Kind("obj", "OBJ", (".obj",), writable=False),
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


def lights_beside(path: Path) -> Path:
    """The light document that goes with a PLY or CSV file."""
    return path.with_name(f"{path.name}.lights.json")


def read_scene(path: Path, airport: str = "") -> Scene:
    """Read a format that needs no Blender. `airport` picks one out of an apt.dat file."""
    kind = kind_of(path)
    options = {"airport": airport} if kind.name == "apt" else {}
    with collector_paused():
        scene: Scene = import_module(f".{kind.module}", __package__).read_scene(path, **options)
    return scene


def write_scene(scene: Scene, path: Path) -> list[str]:
    """Write a format that needs no Blender. Returns notes on what other programs lose."""
    module = import_module(f".{kind_of(path, writing=True).module}", __package__)
    return list(module.write_scene(scene, path))
