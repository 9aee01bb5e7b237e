"""A camera for a shot that names none, or only a part of one."""

import numpy as np

from ..shading import Rig
from ..shapes.wires import direction_at
from .camera import Camera, Reals
from .glare import glare
from .options import ViewOptions
from .shots import DEFAULT_FIELD_OF_VIEW, DEFAULT_SIZE, Shot
from .stage import Stage

_ELEVATIONS = (12, 3)  # degrees; many airfield and marine lights show only near the horizon
_BEARINGS = [bearing + turn for turn in (20, 0) for bearing in (180, 270, 0, 90)]
# From far enough to hold a whole highway, the air would hide it. If nothing shows, go closer.
_RADII = (3000.0, 150.0)  # meters
_FILLED = 0.9  # of the picture
_MARGIN = 15.0  # meters, for the ground around a light


def framed(shot: Shot, rig: Rig, stage: Stage) -> Shot:
    """The shot with an eye and a target: the middle of the lights, from where most are seen."""
    places = rig.lamps["location"][~rig.tables.lights["is_parallel"][rig.lamps["light"]]]
    if not len(places):
        places = np.concatenate([body.vertices for body in stage.bodies] or [np.zeros((1, 3))])
    distances = np.linalg.norm(places - (shot.look_at or np.median(places, axis=0)), axis=1)
    for radius in _RADII:
        near = places[distances <= distances.min() + radius]
        target = np.array(shot.look_at or (near.min(axis=0) + near.max(axis=0)) / 2)
        if shot.eye:
            return shot.replace(look_at=tuple(target))
        shots = [
            _fitted(shot, near - target, target, _toward(bearing, elevation))
            for elevation in _ELEVATIONS
            for bearing in _BEARINGS
        ]
        seen = [len(glare(rig, camera_of(shot), ViewOptions()).lamps) for shot in shots]
        if any(seen) or not rig.has_points:
            break
    return shots[np.argmax(seen)]


def camera_of(shot: Shot, progress: float = 0) -> Camera:
    """The camera of a framed shot, this share of the way through its flight."""
    assert shot.eye is not None and shot.look_at is not None
    eye = shot.eye + progress * np.subtract(shot.fly_to or shot.eye, shot.eye)
    field_of_view = shot.field_of_view or DEFAULT_FIELD_OF_VIEW
    return Camera.aimed(eye, shot.look_at, shot.size or DEFAULT_SIZE, field_of_view)


def _fitted(shot: Shot, offsets: Reals, target: Reals, away: Reals) -> Shot:
    """The shot from just far enough in one direction to hold every offset from the target."""
    shot = shot.replace(eye=tuple(target + away), look_at=tuple(target))
    camera = camera_of(shot)
    right, up, ahead = camera.axes @ offsets.T
    slopes = _FILLED * np.divide(camera.center, camera.focal)
    needed = np.maximum(np.abs(right) / slopes[0], np.abs(up) / slopes[1]) - ahead
    return shot.replace(eye=tuple(target + away * (needed.max() + _MARGIN / slopes[0])))


def _toward(bearing: float, elevation: float) -> Reals:
    east, up, north = direction_at(bearing, elevation)
    return np.array([east, north, up])
