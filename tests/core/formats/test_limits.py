import json

import pytest

from drm_lights import InputError, read_lights
from drm_lights.core.formats.limits import times_placed


def test_a_node_counts_once_for_each_path_and_copy():
    children = {"town": ["street", "street", "lamp"], "street": ["lamp"] * 3, "lamp": []}
    counts = times_placed("town", children.get, str, lambda node: 5 if node == "street" else 1)
    assert counts == {"town": 1, "street": 10, "lamp": 31}


@pytest.mark.parametrize(
    ("item", "count", "cause"),
    [
        ("[]", 10_000_000, "limit of 10,000,000 pairs of brackets"),
        ("0", 500_001, "limit of 500,000 lights"),
        ("9" * 5000, 1, "thousands of digits"),
    ],
    ids=["brackets", "lights", "digits"],
)
def test_a_document_past_a_limit_is_refused(tmp_path, item, count, cause):
    text = json.dumps({"format": "drm-lights", "lights": []})
    (tmp_path / "a.json").write_text(text.replace("[]", f"[{','.join([item] * count)}]"))
    with pytest.raises(InputError, match=rf"a\.json: .*{cause}"):
        read_lights(tmp_path / "a.json")
