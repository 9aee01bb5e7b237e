import json

import pytest

from drm_lights import InputError, Omni, read_expectations
from drm_lights.core.observing.choosing import NamedPoints

NAMES = ["Quay 1", "Quay 10", "quay\N{NO-BREAK SPACE}2", "Que\N{COMBINING ACUTE ACCENT}bec", "Q[1]"]


@pytest.mark.parametrize(
    ("pattern", "chosen"),
    [
        ("QUAY 1", [0]),
        ("Quay 1*", [0, 1]),
        (" quay  ?", [0, 2]),
        ("*0", [1]),
        ("Qu\N{LATIN SMALL LETTER E WITH ACUTE}bec", [3]),
        ("q[1]", [4]),
        ("Quay 10[1]", [1]),
    ],
)
def test_names_that_look_alike_match(pattern, chosen):
    points = NamedPoints([Omni(name=name) for name in NAMES], {})
    assert [NAMES.index(light.name) for light, _ in points.chosen([pattern])] == chosen


def test_too_many_expectations_are_refused(tmp_path):
    content = {"format": "drm-expectations", "expectations": [{}] * 50_001}
    (tmp_path / "many.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match="limit of 50,000"):
        read_expectations(tmp_path / "many.json")
