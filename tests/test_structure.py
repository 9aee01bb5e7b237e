import ast

import pytest

from support.extension import PROJECT

BLENDER = {"bpy", "bpy_extras", "bmesh", "mathutils", "gpu", "gpu_extras", "blf"}


def imported_by(path):
    """The top-level packages, ours and others', that a file imports anywhere."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = path.parents[node.level - 1].relative_to(PROJECT).parts if node.level else ()
            yield (*base, *(node.module or node.names[0].name).split("."))[0]


@pytest.mark.parametrize(
    ("package", "needed", "forbidden"),
    [("core", "numba", BLENDER | {"addon", "cli"}), ("addon", "core", {"cli"})],
)
def test_imports_run_one_way(package, needed, forbidden):
    imports = {path: set(imported_by(path)) for path in (PROJECT / package).rglob("*.py")}
    assert any(needed in names for names in imports.values())
    assert [path for path, names in imports.items() if names & forbidden] == []
