"""The options of a bake. The operator, the panel and the command all take theirs from here."""

from typing import Annotated

from ..errors import InputError
from ..lights.fields import Choice, Flag, Number, Text, Triple, Vector, Whole
from ..lights.records import Record

DEFAULT_ATTRIBUTE = "drm_light"
LONGEST_ATTRIBUTE_NAME = 63  # bytes; Blender cuts a longer one short

_ALL_LAYERS = ("light", "signal", "ambient", "diffuse", "specular")


class BakeOptions(Record):
    selected_only: Annotated[bool, Flag("Bake only the selected objects", section="Scene")] = False
    light_set: Annotated[
        str,
        Text("Bake only the lights in this collection, to layers of their own", section="Scene"),
    ] = ""
    use_frame: Annotated[
        bool, Flag("Bake a chosen frame, not the current one", section="Scene")
    ] = False
    frame: Annotated[int, Whole("The frame to bake", -1048574, 1048574, section="Scene")] = 1
    make_local: Annotated[
        bool, Flag("Make library meshes local, so that they can hold a bake", section="Scene")
    ] = False

    separate_terms: Annotated[
        bool, Flag("Also write ambient, diffuse and specular light apart", section="Light")
    ] = False
    use_eye: Annotated[bool, Flag("Add the highlights that an eye sees", section="Light")] = False
    eye: Annotated[
        Triple, Vector("Where the eye is that sees the highlights", unit="meters", section="Light")
    ] = (0.0, 0.0, 0.0)
    shininess: Annotated[float, Number("The exponent of the highlights", section="Light")] = 32.0
    exposure: Annotated[
        float, Number("Each stop doubles the light", -32, 32, "stops", section="Light")
    ] = 0.0

    shadows: Annotated[bool, Flag("Let meshes block light", section="Shadows")] = False
    housing_radius: Annotated[
        float,
        Number(
            "What shuts a lamp into less space than a ball of this radius lets its light through",
            0,
            1000,
            "meters",
            section="Shadows",
        ),
    ] = 0.6
    ambient_occlusion: Annotated[
        bool, Flag("Dim ambient light where meshes are near", section="Shadows")
    ] = False
    occlusion_distance: Annotated[
        float,
        Number(
            "How far away a mesh still dims", unit="meters", above_minimum=True, section="Shadows"
        ),
    ] = 5.0
    occlusion_rays: Annotated[
        int, Whole("The number of directions for each value", 1, 4096, section="Shadows")
    ] = 64

    refine: Annotated[
        bool, Flag("Before each bake, add vertices where the light needs them", section="Refine")
    ] = False
    refine_tolerance: Annotated[
        float,
        Number(
            "How far the light between vertices may be off where it is 1; less in the dark",
            1e-4,
            1,
            section="Refine",
        ),
    ] = 0.02
    refine_budget: Annotated[
        int, Whole("The most vertices to add to all meshes together", 1, 1e8, section="Refine")
    ] = 100_000
    refine_spacing: Annotated[
        float,
        Number(
            "A face whose edges are all shorter than this is not split, even at the rim of a beam",
            1e-5,
            unit="meters",
            section="Refine",
        ),
    ] = 0.1

    attribute: Annotated[
        str, Text("The name of the color attribute to write", section="Output")
    ] = DEFAULT_ATTRIBUTE
    overwrite: Annotated[
        bool, Flag("Replace a color attribute of that name which no bake made", section="Output")
    ] = False
    domain: Annotated[
        str,
        Choice(
            "Where values are stored; Auto takes corners for sharp edges and custom normals",
            ("AUTO", "POINT", "CORNER"),
            section="Output",
        ),
    ] = "AUTO"
    precision: Annotated[
        str, Choice("Bytes are sRGB and stop at 1", ("FLOAT", "BYTE"), section="Output")
    ] = "FLOAT"
    multiply: Annotated[
        str,
        Choice(
            "A surface color to multiply the light by",
            ("NONE", "PAINT", "MATERIAL"),
            section="Output",
        ),
    ] = "NONE"
    tone_map: Annotated[
        str,
        Choice(
            "How values are brought under 1; Reinhard gives v / (1 + v)",
            ("NONE", "CLAMP", "REINHARD"),
            section="Output",
        ),
    ] = "NONE"

    def check(self) -> None:
        if not self.attribute.strip() or self.attribute.startswith("."):
            raise InputError("attribute: the name must not be empty or start with a dot")
        for name in self.attribute_names().values():
            if len(name.encode()) > LONGEST_ATTRIBUTE_NAME:
                raise InputError(f'attribute: "{name}" is over {LONGEST_ATTRIBUTE_NAME} bytes long')

    def attribute_names(self) -> dict[str, str]:
        """The attribute for each layer that this bake could write."""
        if self.attribute != DEFAULT_ATTRIBUTE:
            names = {layer: f"{self.attribute}_{layer}" for layer in _ALL_LAYERS}
            return names | {"light": self.attribute}
        suffix = f"_{self.light_set}" if self.light_set else ""
        return {layer: f"drm_{layer}{suffix}" for layer in _ALL_LAYERS}

    def layers(self, lights_surfaces: bool, has_points: bool) -> list[str]:
        """The layers to compute for a scene with such lights."""
        terms = self.separate_terms and lights_surfaces
        wanted = (lights_surfaces, has_points, terms, terms, terms and self.use_eye)
        return [layer for layer, is_wanted in zip(_ALL_LAYERS, wanted, strict=True) if is_wanted]

    def unused_fields(self) -> set[str]:
        needs = SWITCHES | _DETAILS
        return {name for name, switch in needs.items() if not getattr(self, switch)}


SWITCHES = {"frame": "use_frame", "eye": "use_eye", "shininess": "use_eye"}
"""Options that count only when another is on."""

_DETAILS = {
    "housing_radius": "shadows",
    "occlusion_distance": "ambient_occlusion",
    "occlusion_rays": "ambient_occlusion",
}
"""The same, where giving the option does not turn the other on."""
