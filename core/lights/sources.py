"""Light sources: lights that fall on surfaces."""

from functools import partial
from typing import Annotated, Any

from .colors import BLACK, WHITE, ColorIndex, Indexable
from .fields import Color, Flag, ListOf, Number, Text, Triple
from .light import DEFAULT_LOBE, Light, LobeField

_color = partial(Indexable, inline=Color(""), section="Color")
_scope = partial(Flag, section="Scope")
_attenuation = partial(Number, section="Attenuation")
_drop_off = partial(Number, unit="per degree", section="Lobe")
_half_angle = partial(Number, maximum=90, unit="degrees", above_minimum=True, section="Lobe")

ClampAttenuation = Annotated[
    bool, Flag("Never divide by less than 1, as in VRML and X3D", section="Attenuation")
]


class Source(Light):
    """The base of the lights that fall on surfaces."""

    ambient_color: Annotated[
        Triple | ColorIndex, _color("Light on every surface in reach, whichever way it faces")
    ] = BLACK
    diffuse_color: Annotated[
        Triple | ColorIndex, _color("Light on surfaces that face the light")
    ] = WHITE
    specular_color: Annotated[
        Triple | ColorIndex, _color("The highlight, which needs an eye position")
    ] = WHITE
    intensity: Annotated[float, Number("Multiplies all three colors", section="Color")] = 1.0
    apply_to_children: Annotated[
        bool, _scope("Light only the objects it is attached to, and their descendants")
    ] = False
    override_positional_lights: Annotated[
        bool, _scope("Keep outside positional and spot lights off the objects it is attached to")
    ] = False
    override_infinite_lights: Annotated[
        bool, _scope("Keep outside infinite lights off the objects it is attached to")
    ] = False
    attached_to: Annotated[
        tuple[str, ...],
        ListOf("The objects at which its scope starts", Text(""), "name", section="Scope"),
    ] = ()

    @property
    def has_scope(self) -> bool:
        """Whether what it is attached to bears on which lights reach what."""
        overrides = self.override_positional_lights or self.override_infinite_lights
        return self.apply_to_children or overrides

    def why_dark(self) -> str:
        if self.intensity == 0:
            return "its intensity is 0"
        if self.ambient_color == self.diffuse_color == self.specular_color == BLACK:
            return "all its colors are black"
        return super().why_dark()


class Infinite(Source):
    """Parallel light from one direction, such as the sun or the moon."""

    CLASS = "infinite"
    LABEL = "Infinite"


class Positional(Source):
    """Light from a point in all directions, within a sphere of influence."""

    CLASS = "positional"
    LABEL = "Positional"

    radius: Annotated[
        float, _attenuation("Nothing farther away than this is lit", unit="meters")
    ] = 100.0
    constant_attenuation_factor: Annotated[
        float, _attenuation("A in the divisor A + B d + C d², with the distance d in meters")
    ] = 1.0
    linear_attenuation_factor: Annotated[
        float, _attenuation("B in the divisor A + B d + C d², with the distance d in meters")
    ] = 0.0
    quadratic_attenuation_factor: Annotated[
        float, _attenuation("C in the divisor A + B d + C d², with the distance d in meters")
    ] = 0.0
    clamp_attenuation: ClampAttenuation = False

    @property
    def reach(self) -> float:
        return self.radius

    def _scaled(self, scale: float) -> dict[str, Any]:
        return {"radius": self.radius * scale}

    def why_dark(self) -> str:
        return "its radius is 0" if self.radius == 0 else super().why_dark()


class Spot(Positional):
    """A positional light limited to an elliptic cone."""

    CLASS = "spot"
    LABEL = "Spot"

    lobe: LobeField = DEFAULT_LOBE
    horizontal_drop_off_rate: Annotated[
        float, _drop_off("The share of the light that is lost per degree to the side")
    ] = 0.0
    vertical_drop_off_rate: Annotated[
        float, _drop_off("The share of the light that is lost per degree up or down")
    ] = 0.0

    @property
    def half_angle(self) -> float:
        return self.lobe.cone_half_angle


class VrmlSpot(Positional):
    """A round spot that fades between an inner and an outer cone."""

    CLASS = "vrml_spot"
    LABEL = "VRML Spot"

    clamp_attenuation: ClampAttenuation = True
    beam_width: Annotated[float, _half_angle("The half angle of the fully lit inner cone")] = 15.0
    cut_off_angle: Annotated[float, _half_angle("The half angle at which the light ends")] = 20.0
    fall_off: Annotated[
        float, Number("The exponent of the fade between the cones; 1 is linear", section="Lobe")
    ] = 1.0

    @property
    def half_angle(self) -> float:
        return self.cut_off_angle

    def unused_fields(self) -> set[str]:
        hard_edged = self.beam_width >= self.cut_off_angle
        return super().unused_fields() | ({"fall_off"} if hard_edged else set())
