"""A scene without Blender: what the readers of `core.formats` give, and its writers take.

Lengths are meters, +Z is up and colors are linear.
"""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .lights import LightDocument


@dataclass(frozen=True)
class Material:
    name: str = ""
    color: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    texture: Path | None = None
    """An absolute path."""


@dataclass(eq=False)
class Mesh:
    """Polygons, wound counterclockwise. Several nodes may share one mesh.

    A face has three corners or more, and none repeats the one before it.
    """

    positions: NDArray[np.float64]
    face_sizes: NDArray[np.int32]
    corner_vertices: NDArray[np.int32]
    normals: NDArray[np.float32] | None = None
    """One for each corner. Without them, faces are flat."""
    uvs: NDArray[np.float32] | None = None
    """One for each corner."""
    colors: NDArray[np.float32] | None = None
    """RGBA for each corner, or for each vertex of a mesh without faces."""
    is_baked: bool = False
    """Whether the colors are light, to be shown as they are, rather than paint."""
    materials: list[Material] = field(default_factory=list)
    face_materials: NDArray[np.int32] | None = None
    """Without these, every face has the first material."""
    layers: dict[str, NDArray[np.float32]] = field(default_factory=dict)
    """Every baked layer by its name, laid out like `colors`, for formats that hold several."""


@dataclass(eq=False)
class Node:
    """A group, or a placed mesh. Its name is unique among the scene's nodes."""

    name: str
    parent: str | None = None
    world_from_local: NDArray[np.float64] = field(default_factory=lambda: np.eye(4))
    mesh: Mesh | None = None


@dataclass
class Scene:
    lights: LightDocument = field(default_factory=LightDocument)
    """In world coordinates. Their `attached_to` names nodes."""
    nodes: list[Node] = field(default_factory=list)
    """Parents come before their children."""
    light_parents: dict[int, str] = field(default_factory=dict)
    """The node under which a light stands, by the light's index. Others stand at the root."""
    notes: list[str] = field(default_factory=list)
    """What the reader left out."""
    images: dict[Path, bytes] = field(default_factory=dict)
    """Textures that are no files yet. A writer puts them at these paths, below its own folder."""
