"""The light on arrays of points, as the Python API asks for it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..lights import Lights
from .arrays import Floats
from .illumination import DEFAULT_SHININESS, Shading, Surfaces
from .rig import Rig, as_vectors
from .surfaces import LAYERS


def illuminate(
    lights: Lights | Rig,
    points: ArrayLike,
    normals: ArrayLike | None = None,
    *,
    layers: Sequence[str] = tuple(LAYERS),
    eye: ArrayLike | None = None,
    shininess: float = DEFAULT_SHININESS,
    within: Sequence[str] = (),
) -> dict[str, Floats]:
    """Linear RGB at each point, for the layers `light`, `ambient`, `diffuse`, `specular`, `signal`.

    `points` has any shape that ends in 3, and each result has the same. `normals` is one normal
    for all points or one for each; without it, points face every light. There is specular light
    only with an `eye`. `within` names the object that the points belong to, after its ancestors
    from the top down, for lights with a scope.

    >>> from drm_lights import Infinite
    >>> illuminate(Infinite(ambient_color=(0.25, 0.25, 0.5)), (0, 0, 0))["ambient"].tolist()
    [0.25, 0.25, 0.5]
    """
    vectors = as_vectors(points, "points")
    if len(set(within)) < len(within):
        raise InputError("within: an object cannot be its own ancestor")
    owner = within[-1] if within else None
    parents = dict(zip(within[1:], within, strict=False))
    lit = Surfaces(
        vectors.reshape(-1, 3), objects=[(owner, range(vectors.size // 3))], parents=parents
    )
    if normals is not None:
        facing = as_vectors(normals, "normals", np.float32)
        if facing.shape not in ((3,), vectors.shape):
            raise InputError(
                f"normals: the shape must be (3,) or {vectors.shape}, not {facing.shape}"
            )
        lit.normals = np.require(np.broadcast_to(facing, vectors.shape), None, ["C", "W"]).reshape(
            -1, 3
        )
    shading = Shading(Rig.of(lights), lit, layers, eye, shininess)
    found = zip(shading.layers, shading.run(), strict=True)
    return {layer: colors[:, :3].reshape(vectors.shape) for layer, colors in found}


def light_at(
    lights: Lights | Rig,
    points: ArrayLike,
    normals: ArrayLike | None = None,
    *,
    eye: ArrayLike | None = None,
    shininess: float = DEFAULT_SHININESS,
    within: Sequence[str] = (),
) -> Floats:
    """The light that falls on each point, as baked to `drm_light`. See `illuminate`.

    >>> from drm_lights import Positional
    >>> lamp = Positional(location=(0, 0, 2), quadratic_attenuation_factor=0.25)
    >>> light_at(lamp, [(0, 0, 0)], normals=(0, 0, 1)).tolist()
    [[0.5, 0.5, 0.5]]
    """
    return illuminate(
        lights, points, normals, layers=["light"], eye=eye, shininess=shininess, within=within
    )["light"]


def signal_at(lights: Lights | Rig, eyes: ArrayLike) -> Floats:
    """What an eye at each place sees of all light points together, as baked to `drm_signal`.

    >>> from drm_lights import ConeDirectional
    >>> lamp = ConeDirectional(direction=(0, 1, 0), secondary={"color": (1, 0, 0)})
    >>> signal_at(lamp, [(0, 50, 0), (50, 0, 0)]).tolist()
    [[1.0, 1.0, 1.0], [1.0, 0.0, 0.0]]
    """
    return illuminate(lights, eyes, layers=["signal"])["signal"]
