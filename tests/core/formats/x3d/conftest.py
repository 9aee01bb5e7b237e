import pytest

from drm_lights.core.formats.x3d import read_scene


@pytest.fixture
def read(tmp_path):
    """Read the body of a file: XML if it starts with a tag, else Classic or VRML97."""

    def read_body(body, version="3.3"):
        if body.lstrip().startswith("<"):
            text = f"<X3D version='{version}'><Scene>{body}</Scene></X3D>"
        else:
            text = f"#{'VRML' if version == '2.0' else 'X3D'} V{version} utf8\n{body}"
        (tmp_path / "scene.x3d").write_text(text, encoding="utf-8")
        return read_scene(tmp_path / "scene.x3d")

    return read_body
