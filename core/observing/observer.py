"""What chosen lamps look like from given places."""

import copy
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..lights import Behavior, Flashing, Light, Lights, Moving, Rotating
from . import atmosphere
from .choosing import NamedPoints
from .paths import Doubles
from .states import DARK, FAINT, HIDDEN, OFF, States, color_states
from .viewing import Viewing

if TYPE_CHECKING:
    from ..rays import Casters

Indices = NDArray[np.int64]


class Sightings(NamedTuple):
    """Arrays with an entry for each pair of a lamp and an eye."""

    state: States
    intensity: NDArray[np.float32]
    """What the lamp sends toward the eye, whether or not it arrives."""
    color: NDArray[np.float32]
    """Linear RGB, times the intensity."""
    lux: atmosphere.Reals
    """What arrives."""
    distance: Doubles
    bearing: Doubles
    """From the eye toward the lamp."""
    elevation: Doubles
    """Of the eye above the lamp's horizon."""


class Observer:
    """The lamps that a viewing chooses, numbered from 0, ready to be looked at."""

    def __init__(
        self, lights: Lights | NamedPoints, viewing: Viewing, terrain: "Casters | None" = None
    ) -> None:
        from ..shading import Rig

        self.viewing, self.terrain = viewing, terrain
        if not isinstance(lights, NamedPoints):
            lights = NamedPoints(lights, viewing.variables)
        self._lights, masks = zip(*lights.chosen(viewing.only), strict=True)
        self._rig = Rig([_weighing(light, viewing) for light in self._lights], viewing.time)
        chosen = np.concatenate(masks)
        self.lamps, self._mounts = self._rig.lamps[chosen], self._rig.tables.mounts[chosen]
        self._colors = np.array(
            [[p.primary.color, (p.secondary or p.primary).color] for p in self._lights], np.float32
        )
        self._color_states = color_states(self._colors)
        self._candela = atmosphere.candela_or_assumed([p.candela_value for p in self._lights])
        self._radii = np.array([light.light_diameter / 2 for light in self._lights])
        self._turns = viewing.any_time & np.array(
            [any(isinstance(b, Rotating) for b in light.behaviors) for light in self._lights]
        )

    def __len__(self) -> int:
        return len(self.lamps)

    def name(self, lamp: int) -> str:
        """As a pattern would name it, such as `Edge[3]`."""
        light = self._lights[self.lamps["light"][lamp]]
        place = self._mounts["place_in_string"][lamp]
        return str(light.name) if light.string is None else f"{light.name}[{place + 1}]"

    def states(self, lamps: Indices, eyes: Doubles) -> States:
        """The state of each lamp from the eye in the same row."""
        return self._look(lamps, eyes)[0]

    def sightings(self, lamps: Indices, eyes: Doubles) -> Sightings:
        state, weights = self._look(lamps, eyes)
        east, north, up = (self.lamps["location"][lamps] - eyes).T
        over_ground = np.hypot(east, north)
        distance = np.hypot(over_ground, up)
        color, lux = self._color_and_lux(self.lamps["light"][lamps], weights, distance)
        bearing = np.degrees(np.arctan2(east, north)).round(9) % 360
        elevation = np.degrees(np.arctan2(-up, over_ground))
        lux[state == HIDDEN] = 0
        return Sightings(state, weights.sum(axis=1), color, lux, distance, bearing, elevation)

    def _look(self, lamps: Indices, eyes: Doubles) -> tuple[States, NDArray[np.float32]]:
        # Each lamp moves by minus its own eye, so one call from the origin serves every pair.
        rig = copy.copy(self._rig)
        rig.lamps = rows = self.lamps.take(lamps)
        rows["location"] -= eyes
        owners = rows["light"]
        if self._turns.any():
            self._face_the_eye(rows, lamps)
        weights = rig.toward((0, 0, 0))[:, :2]
        primary, secondary = weights.T
        states = self._color_states.take(2 * owners + (secondary > primary))
        if self.viewing.visibility:
            distance = np.sqrt(np.einsum("ij,ij->i", rows["location"], rows["location"]))
            _, lux = self._color_and_lux(owners, weights, distance)
            states[lux < atmosphere.THRESHOLD] = FAINT
        states[primary + secondary == 0] = DARK
        states[~rows["on"]] = OFF
        if self.terrain is not None and len(seen := np.flatnonzero(states < OFF)):
            rims = self._rims(lamps[seen], eyes[seen])
            states[seen[self.terrain.blocked(rims, eyes[seen])]] = HIDDEN
        return states, weights

    def _rims(self, lamps: Indices, eyes: Doubles) -> Doubles:
        """Where sight lines leave the lamps, so that a lamp's own modeled lens does not hide it."""
        places = self.lamps["location"][lamps]
        radii = self._radii[self.lamps["light"][lamps]]
        distances = np.maximum(np.linalg.norm(eyes - places, axis=1), 1e-12)
        return np.asarray(places + (eyes - places) * np.minimum(radii / distances, 1)[:, None])

    def _face_the_eye(self, rows: NDArray[Any], lamps: Indices) -> None:
        """Swing each turning lamp about the origin, until its beam points there."""
        turning = np.flatnonzero(self._turns[rows["light"]])
        axis, location = self._mounts["axis"][lamps[turning]], rows["location"][turning]
        beam, off_axis = (
            vector - axis * np.einsum("ij,ij->i", vector, axis)[:, None]
            for vector in (rows["forward"][turning], location)
        )
        scale = np.linalg.norm(off_axis, axis=1) / np.linalg.norm(beam, axis=1)
        rows["location"][turning] = location - off_axis - beam * scale[:, None]

    def _color_and_lux(
        self, owners: Indices, weights: NDArray[np.float32], distance: Doubles
    ) -> tuple[NDArray[np.float32], atmosphere.Reals]:
        colors = self._colors.take(owners, axis=0)
        color = colors[:, 0] * weights[:, :1] + colors[:, 1] * weights[:, 1:]
        brightest = np.maximum(np.maximum(color[:, 0], color[:, 1]), color[:, 2])
        candela = self._candela[owners] * brightest
        return color, atmosphere.illuminance(candela, distance, self.viewing.visibility or np.inf)


def across_the_view(bearings: Doubles, seen: NDArray[np.bool_] | bool = True) -> Doubles:
    """Each row of bearings, unwrapped around the middle of those seen, so they rise rightward."""
    directions = np.exp(1j * np.radians(bearings))
    ahead = np.angle(directions.sum(axis=-1, keepdims=True, where=seen))
    return np.degrees(ahead + np.angle(directions * np.exp(-1j * ahead)))


def _weighing(light: Light, viewing: Viewing) -> Light:
    """The light recolored so that red measures its primary color and green its secondary."""
    changes: dict[str, Any] = {}
    for name, channel in (("primary", (1, 0, 0)), ("secondary", (0, 1, 0))):
        if color := getattr(light, name):
            marker = channel if any(color.color) else (0, 0, 0)
            changes[name] = color.replace_unchecked({"color": marker})
    if viewing.any_time:
        changes["behaviors"] = _held_on(light)
    return light.replace_unchecked(changes)


def _held_on(light: Light) -> tuple[Behavior, ...]:
    """The light's behaviors less those that switch it, if any of those ever switches it on."""
    steady = tuple(b for b in light.behaviors if isinstance(b, Moving | Rotating))
    never_on = sum(isinstance(b, Flashing) and not b.duration for b in light.behaviors)
    flashes = len(steady) + never_on < len(light.behaviors)
    if flashes + sum(isinstance(behavior, Rotating) for behavior in steady) > 1:
        raise InputError(
            f'"{light.name}" turns and also flashes or turns again, so it may never shine '
            "on some bearings; observe it at a given time, not at any time"
        )
    return steady if flashes else light.behaviors
