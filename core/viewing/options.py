"""The options of a view. The panel and the command both take theirs from here."""

from typing import Annotated

from ..lights.fields import Flag, Number, Text
from ..lights.records import Record
from ..observing.atmosphere import NOMINAL_VISIBILITY


class ViewOptions(Record):
    visibility: Annotated[
        float,
        Number(
            "How far one sees through the air, which dims lights and hazes surfaces",
            minimum=1,
            unit="meters",
            section="Light Points",
        ),
    ] = NOMINAL_VISIBILITY
    point_size: Annotated[
        float, Number("Scales the spots that light points make", 0.25, 8, section="Light Points")
    ] = 1.0

    exposure: Annotated[
        float,
        Number("Each stop doubles the light on surfaces", -32, 32, "stops", section="Picture"),
    ] = 0.0
    sky: Annotated[
        float,
        Number(
            "Scales the night sky, the haze and their faint light on surfaces; 0 is black",
            maximum=100,
            section="Picture",
        ),
    ] = 1.0
    attribute: Annotated[
        str,
        Text("The color attribute to show on surfaces, if not the bake", section="Picture"),
    ] = ""
    relight: Annotated[
        bool,
        Flag(
            "Light every pixel anew and without shadows, in place of the bake, for moving beams",
            section="Picture",
        ),
    ] = False
