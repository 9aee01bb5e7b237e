"""A camera: from the world to pixels and back."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from .shots import DEFAULT_FIELD_OF_VIEW, DEFAULT_SIZE

Reals = NDArray[np.float64]


_NEAR = 0.01


@dataclass(frozen=True, eq=False)
class Camera:
    """Lengths are world meters. Pixels count from the bottom left corner, as Blender's do."""

    eye: Reals
    axes: Reals
    """Three rows: right, up and ahead."""
    size: tuple[int, int]
    focal: tuple[float, float]
    """The pixels that a meter covers at a depth of one meter, or at any depth if `is_parallel`."""
    center: tuple[float, float]
    """The pixel that lies straight ahead."""
    near: float = _NEAR
    is_parallel: bool = False

    @classmethod
    def aimed(
        cls,
        eye: ArrayLike,
        target: ArrayLike,
        size: tuple[int, int] = DEFAULT_SIZE,
        field_of_view: float = DEFAULT_FIELD_OF_VIEW,
    ) -> Self:
        """An upright camera. The field of view is in degrees from side to side."""
        eye = np.array(eye, np.float64)
        ahead = np.subtract(target, eye)
        if not ahead.any():
            raise InputError("the eye cannot look at the place where it is")
        ahead /= np.linalg.norm(ahead)
        right = np.cross(ahead, (0, 0, 1)) if ahead[:2].any() else np.array([1.0, 0, 0])
        right /= np.linalg.norm(right)
        axes = np.array([right, np.cross(right, ahead), ahead])
        return cls(eye, axes, size, (1, 1), (size[0] / 2, size[1] / 2)).zoomed(field_of_view)

    @classmethod
    def from_matrices(
        cls, world_from_view: ArrayLike, projection: ArrayLike, size: tuple[int, int], unit: float
    ) -> Self:
        """From OpenGL's matrices, in units of `unit` meters."""
        placed, lens = np.array(world_from_view, np.float64), np.array(projection, np.float64)
        lengths = np.linalg.norm(placed[:3, :3], axis=0)
        if not lengths.all():
            raise InputError("the camera has a scale of zero")
        axes = (placed[:3, :3] / lengths * (1, 1, -1)).T
        is_parallel = bool(lens[3, 2] == 0)
        half = np.divide(size, 2)
        if is_parallel:
            focal, shift = half * lens.diagonal()[:2] / unit, lens[:2, 3]
            near = (lens[2, 3] + 1) / lens[2, 2]
        else:
            focal, shift = half * lens.diagonal()[:2], -lens[:2, 2]
            near = lens[2, 3] / (lens[2, 2] - 1)
        center = half * (1 + shift)
        eye = placed[:3, 3] * unit
        return cls(eye, axes, size, tuple(focal), tuple(center), near * unit, is_parallel)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Camera) and all(
            np.array_equal(value, vars(other)[name]) for name, value in vars(self).items()
        )

    def zoomed(self, field_of_view: float) -> Self:
        """The camera with a perspective lens that is this many degrees wide."""
        focal = self.size[0] / 2 / math.tan(math.radians(field_of_view) / 2)
        return replace(self, focal=(focal, focal), is_parallel=False)

    def in_view(self, points: Reals) -> NDArray[np.float32]:
        """Three rows: how far each point lies to the right, up and ahead."""
        # Subtracting first keeps float32 exact enough far from the world's origin.
        x, y, z = ((points[:, axis] - self.eye[axis]).astype(np.float32) for axis in range(3))
        return np.array([a * x + b * y + c * z for a, b, c in self.axes.tolist()])

    def pixels_per_meter(self, depths: NDArray[np.float32]) -> NDArray[np.float32]:
        """Two rows: across and up."""
        spread = np.ones_like(depths) if self.is_parallel else np.maximum(depths, self.near)
        return np.asarray(np.array(self.focal, np.float32)[:, None] / spread)

    def rays(self, x: ArrayLike, y: ArrayLike) -> tuple[Reals, Reals]:
        """The origins, on the near plane, and the unit directions of the rays through pixels."""
        across = np.subtract(x, self.center[0], dtype=np.float64) / self.focal[0]
        up = np.subtract(y, self.center[1], dtype=np.float64) / self.focal[1]
        aside = across[:, None] * self.axes[0] + up[:, None] * self.axes[1]
        if self.is_parallel:
            origins = self.eye + aside + self.near * self.axes[2]
            return origins, np.broadcast_to(self.axes[2], origins.shape)
        through = aside + self.axes[2]
        lengths = np.sqrt(1 + across * across + up * up)
        return self.eye + self.near * through, through / lengths[:, None]
