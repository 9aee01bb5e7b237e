"""The light document as a scene format: lights, and nothing else."""

from pathlib import Path

from ..scene import Scene
from ..wording import counted
from .document import read_lights, write_lights


def read_scene(path: Path) -> Scene:
    return Scene(read_lights(path))


def write_scene(scene: Scene, path: Path) -> list[str]:
    write_lights(scene.lights, path)
    count = sum(node.mesh is not None for node in scene.nodes)
    return [f"A light document holds no geometry; left out {counted(count, 'object')}"] * (
        count > 0
    )
