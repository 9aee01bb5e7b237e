from xml.etree import ElementTree

import numpy as np
import pytest

from drm_lights import (
    ConeDirectional,
    Flashing,
    Infinite,
    LightDocument,
    Lobe,
    Omni,
    Positional,
    Rig,
    Spot,
    Volume,
    illuminate,
)
from drm_lights.core.inspection.explain import explain
from drm_lights.core.inspection.pattern import sample_pattern
from drm_lights.core.inspection.plot import to_pixels, to_svg
from drm_lights.core.inspection.scope import describe_scope
from support.lights import random_lights

PARENTS = {"Door": "Hangar", "Knob": "Door"}
INSIDE = Positional(name="Inside", attached_to=("Hangar",), apply_to_children=True)
SPLIT = ConeDirectional(
    lobe=Lobe(horizontal_width=70, vertical_width=90),
    secondary={"color": (1, 0, 0), "intensity_level": 0.5},
    has_plane=True,
    plane_angular_offset=20,
    use_full_intensity=True,
    invisible_behind=True,
)


def reasons(lights, point, normal=None, **where):
    document = LightDocument.of(lights).replace(variables={"night": 0})
    (shares,) = explain(document, Rig(document, 0.75), point, normal, **where)
    return [share.reason for share in shares]


@pytest.mark.parametrize(
    ("light", "point", "normal", "reason"),
    [
        (Positional(radius=50), (0, 0, -50), None, ""),
        (Positional(radius=50), (0, 0, -51), None, "out of range: it reaches 50 m"),
        (Positional(), (0, 0, -1), (0, 0, -1), "the surface faces away"),
        (Positional(ambient_color=(1, 0, 0)), (0, 0, -1), (0, 0, -1), ""),
        (Positional(), (0, 0, 0), None, "the point is at the light itself"),
        (Positional(active_light_value=False), (0, 0, -1), None, "off"),
        (Positional(control="night"), (0, 0, -1), None, "off: night is false"),
        (Positional(behaviors=[Flashing()]), (0, 0, -1), None, "off: between flashes"),
        (Positional(intensity=0), (0, 0, -1), None, "its intensity is 0"),
        (Spot(), (1, 0, -1), None, "outside the lobe"),
        (Infinite(), (1e6, 0, 0), (0, 0, -1), "the surface faces away"),
        (SPLIT, (0, 0, 1), None, "invisible from behind"),
        (Volume(), (0, 0, 51), None, "outside the volume"),
        (Omni(light_extinguishing_range=5), (6, 0, 0), None, "out of range: it reaches 5 m"),
        (
            Spot(radius=2, string={"offsets": [(0, 0, 0), (9, 0, 0)]}),
            (9, 0, 1),
            None,
            "outside the lobe",
        ),
    ],
)
def test_the_reason_for_nothing(light, point, normal, reason):
    assert reasons(light, point, normal) == [reason]


def test_reasons_of_scope():
    lights = [Infinite(), INSIDE.replace(override_infinite_lights=True)]
    assert reasons(lights, (0, 0, -1), on="Knob", parents=PARENTS) == ["overridden by Inside", ""]
    assert reasons(lights, (0, 0, -1), on="Yard") == ["", "out of scope: it lights only Hangar"]


def test_shares_add_up_to_what_all_lights_give():
    document = LightDocument.of(random_lights(seed=3))
    points, normals = np.random.default_rng(4).uniform(-30, 30, (2, 50, 3))
    whole = illuminate(document, points, normals, eye=(1, 2, 3))
    for i, shares in enumerate(explain(document, Rig(document), points, normals, eye=(1, 2, 3))):
        for layer in ("light", "signal"):
            total = np.sum([getattr(share, layer) for share in shares], axis=0)
            np.testing.assert_allclose(total, whole[layer][i], rtol=1e-4, atol=1e-6)
        assert sum(share.signal_share for share in shares) == pytest.approx(1)
        assert all(bool(share.reason) != any(share.light + share.signal) for share in shares)


def test_scope_in_words():
    lights = [Infinite(name="Sun"), INSIDE.replace(override_infinite_lights=True)]
    assert describe_scope(lights, 1, PARENTS) == "Lights Hangar and 2 children; overrides Sun"
    assert (
        describe_scope(lights, 0, PARENTS) == "Lights the whole scene; is kept off Hangar by Inside"
    )
    off = [INSIDE.replace(active_light_value=False)]
    assert describe_scope(off, 0, {}) == "When on, lights Hangar"


def test_a_narrow_beam_keeps_its_width():
    pattern = sample_pattern(Spot(lobe=Lobe(horizontal_width=0.2, vertical_width=100)))
    widths = [np.ptp(cut.angles[cut.radii > 0]) for cut in pattern[:2]]
    assert widths == pytest.approx([0.2, 100], rel=0.01)


def test_pixels_show_the_primary_above_the_plane_and_nothing_behind():
    pixels = to_pixels(sample_pattern(SPLIT).vertical, 200)

    def at(degrees, radius):
        place = 100 + 100j + 100 * radius * np.exp(1j * np.radians(degrees))
        return (pixels[int(place.imag), int(place.real), :3] > 0.6).tolist()

    assert at(38, 0.8) == [True, True, True]
    assert at(10, 0.35) == [True, False, False]
    assert at(10, 0.8) == at(170, 0.35) == [False, False, False]


def test_a_name_stays_text_in_the_svg():
    name = "<script>alert(1)</script> & co"
    page = ElementTree.fromstring(to_svg([(name + "\x01", sample_pattern(SPLIT))]))
    assert any(text.startswith(name) for text in page.itertext())
    assert {shape.get("fill") for shape in page.findall(".//{*}polygon")} == {"#ffffff", "#ff0000"}
