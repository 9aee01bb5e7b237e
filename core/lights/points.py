"""Light points: lights that an eye sees, such as runway and navigation lights."""

import math
from functools import partial
from typing import Annotated, Any

from ..errors import InputError
from .colors import BLACK, ColorIndex, Indexable, InlineColor
from .fields import Choice, Flag, Number, Triple, Vector
from .light import DEFAULT_LOBE, Light, LobeField
from .records import Nested

_rendering = partial(Number, section="Rendering")
_plane = partial(Number, minimum=-180, maximum=180, unit="degrees", section="Plane")

FULL_WHITE = InlineColor()


class LightPoint(Light):
    """The base of the lights that are seen."""

    primary: Annotated[
        InlineColor | ColorIndex,
        Indexable("The main color", Nested("", InlineColor), section="Color"),
    ] = FULL_WHITE
    secondary: Annotated[
        InlineColor | ColorIndex | None,
        Indexable(
            "The color below the plane or outside the lobe",
            Nested("", InlineColor, optional=True),
            section="Color",
        ),
    ] = None
    illuminates: Annotated[
        bool, Flag("Also light surfaces with the color that they see", section="Color")
    ] = False
    light_extinguishing_range: Annotated[
        float, _rendering("Nothing is seen from farther away; 0 is no limit", unit="meters")
    ] = 0.0
    candela_value: Annotated[
        float, _rendering("The luminous intensity at full level; 0 is unknown", unit="candela")
    ] = 0.0
    light_diameter: Annotated[
        float, _rendering("The size of the lamp; 0 is a point", unit="meters")
    ] = 0.0
    display_type: Annotated[
        str,
        Choice("How an image generator draws it", ("raster", "calligraphic"), section="Rendering"),
    ] = "raster"
    random_area_light: Annotated[
        bool, Flag("Marks one of many lights that fill an area at random", section="Rendering")
    ] = False

    @property
    def reach(self) -> float:
        return self.light_extinguishing_range or math.inf

    def why_dark(self) -> str:
        colors = [self.primary] if "secondary" in self.unused_fields() else self._colors()
        return "it has no color" if all(map(self._is_dark, colors)) else super().why_dark()

    def _colors(self) -> list[InlineColor | ColorIndex]:
        return [self.primary, self.secondary] if self.secondary else [self.primary]

    def _is_dark(self, color: InlineColor | ColorIndex) -> bool:
        return color.intensity_level == 0 or getattr(color, "color", None) == BLACK


class Omni(LightPoint):
    """The same color from every direction."""

    CLASS = "omni"
    LABEL = "Omni"

    def unused_fields(self) -> set[str]:
        return super().unused_fields() | {"secondary"}


class Fading(LightPoint):
    """The base of the light points that fade from their middle to an edge."""

    use_full_intensity: Annotated[
        bool, Flag("Keep the full intensity right up to the edge", section="Intensity")
    ] = False
    minimum_color_intensity: Annotated[
        float,
        Number(
            "The intensity at the edge and outside it; at 0, outside shows the secondary color",
            maximum=1,
            section="Intensity",
        ),
    ] = 0.0
    invisible_behind: Annotated[
        bool, Flag("Show nothing to an eye behind the light", section="Intensity")
    ] = False

    def _half_angle_around(self, lobe_half_angle: float) -> float:
        seen_outside = self.minimum_color_intensity > 0 or self.secondary is not None
        return min(180 if seen_outside else lobe_half_angle, 90 if self.invisible_behind else 180)

    def _shows_secondary(self) -> bool:
        return self.minimum_color_intensity == 0

    def _is_dark(self, color: InlineColor | ColorIndex) -> bool:
        if self.minimum_color_intensity > 0:
            return getattr(color, "color", None) == BLACK
        return super()._is_dark(color)

    def unused_fields(self) -> set[str]:
        return super().unused_fields() | (set() if self._shows_secondary() else {"secondary"})


class ConeDirectional(Fading):
    """An elliptic cone, which a plane can split into two colors."""

    CLASS = "cone_directional"
    LABEL = "Cone Directional"

    lobe: LobeField = DEFAULT_LOBE
    has_plane: Annotated[
        bool, Flag("Show the secondary color below a plane through the cone", section="Plane")
    ] = False
    plane_angular_offset: Annotated[
        float, _plane("The angle of the plane from the direction toward the vertical axis")
    ] = 0.0

    @property
    def half_angle(self) -> float:
        return self._half_angle_around(self.lobe.cone_half_angle)

    def _shows_secondary(self) -> bool:
        return self.has_plane or super()._shows_secondary()

    def unused_fields(self) -> set[str]:
        split = self.has_plane and self.secondary is not None
        return super().unused_fields() | (set() if split else {"plane_angular_offset"})


class PyramidDirectional(Fading):
    """A lobe with straight sides, or a band when wider than 180 degrees."""

    CLASS = "pyramid_directional"
    LABEL = "Pyramid Directional"

    lobe: LobeField = DEFAULT_LOBE

    @property
    def half_angle(self) -> float:
        return self._half_angle_around(self.lobe.pyramid_half_angle)


class BlendDirectional(LightPoint):
    """A pyramid that blends from the primary color above to the secondary below, as a PAPI does."""

    CLASS = "blend_directional"
    LABEL = "Blend Directional"

    lobe: LobeField = DEFAULT_LOBE
    upper_plane_angular_offset: Annotated[
        float, _plane("From this angle up, the primary color shows")
    ] = 0.0
    lower_plane_angular_offset: Annotated[
        float, _plane("From this angle down, the secondary color shows")
    ] = 0.0

    def check(self) -> None:
        super().check()
        if self.upper_plane_angular_offset < self.lower_plane_angular_offset:
            raise InputError(
                "upper_plane_angular_offset: must not be under lower_plane_angular_offset, "
                f"which is {self.lower_plane_angular_offset:g}"
            )

    @property
    def half_angle(self) -> float:
        return self.lobe.pyramid_half_angle

    def unused_fields(self) -> set[str]:
        planes = {"upper_plane_angular_offset", "lower_plane_angular_offset"}
        return super().unused_fields() | (set() if self.secondary else planes)


class Volume(Fading):
    """A light that fades from its location to the boundary of a volume around it."""

    CLASS = "volume"
    LABEL = "Volume"

    shape: Annotated[
        str,
        Choice(
            "What fills the size; a cylinder stands along the vertical axis",
            ("sphere", "box", "cylinder"),
            section="Volume",
        ),
    ] = "sphere"
    size: Annotated[
        Triple,
        Vector(
            "The full extent across, along the vertical axis and along the direction",
            minimum=1e-6,
            unit="meters",
            section="Volume",
        ),
    ] = (100.0, 100.0, 100.0)

    def _scaled(self, scale: float) -> dict[str, Any]:
        return {"size": tuple(extent * scale for extent in self.size)}
