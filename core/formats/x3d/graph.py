"""Which nodes stand under which, with Inline and PROTO followed, and within the limits."""

from ...errors import InputError, located
from ..budget import Budget
from .loading import Loader
from .tree import MOST_DEPTH, Element, too_deep

MOST_PLACED = 500_000

_PLAIN_GROUPS = "Anchor Billboard CADAssembly CADLayer CADPart Collision Group HAnimJoint"
_PLAIN_GROUPS += " HAnimSegment HAnimSite Layer MatrixTransform StaticGroup Transform Viewport"
_CHILD_FIELDS = dict.fromkeys([*_PLAIN_GROUPS.split(), "Inline"], ("children",)) | {
    "CADFace": ("shape", "children"),
    "HAnimHumanoid": ("skeleton", "skin"),
    "LayerSet": ("layers", "children"),
    "LOD": ("level", "children"),
    "Switch": ("choice", "children"),
}


class Graph:
    """Measures a scene before anything is built, since each `USE` can double its size."""

    def __init__(self, loader: Loader, roots: list[Element]) -> None:
        self._loader = loader
        self._placed = Budget("placed nodes, counting each USE and Inline", MOST_PLACED)
        self._measures: dict[Element, tuple[int, int]] = {}
        self.children: dict[Element, list[Element]] = {}
        """For each grouping node."""
        self.root = Element("Group", fields={"children": roots})
        self._measure(self.root, depth=0)

    def _measure(self, element: Element, depth: int) -> tuple[int, int]:
        """How many nodes an element comes to, and in how many levels."""
        if element.type not in _CHILD_FIELDS:
            return 1, 0
        size, levels = self._measures.get(element, (1, 0))
        if depth + levels > MOST_DEPTH:
            raise InputError(f"{element.place}: {too_deep()}")
        if element in self._measures:
            return size, levels
        if element in self.children:
            raise InputError(f"{element.place}: it contains itself")
        self.children[element] = []
        for child in map(self._loader.expanded, self._shown(element)):
            with located(child.place):
                is_visible = child.flag("visible", True)
            if not is_visible:
                self._loader.note("Invisible nodes are left out", child.name or child.place)
                continue
            self.children[element].append(child)
            child_size, child_levels = self._measure(child, depth + 1)
            size, levels = size + child_size, max(levels, child_levels + 1)
            self._placed.check(size)
        self._measures[element] = size, levels
        return size, levels

    def _shown(self, group: Element) -> list[Element]:
        note = self._loader.note
        children = [child for name in _CHILD_FIELDS[group.type] for child in group.elements(name)]
        with located(group.place):
            is_loaded = group.type == "Inline" and group.flag("load", True)
            choice = int(group.number("whichChoice", -1)) if group.type == "Switch" else 0
        if is_loaded:
            file = self._loader.linked(group.strings("url"), group)
            return file.roots if file else []
        if group.type == "Inline":
            note("Inlines that are set not to load are left out", group.name or group.place)
        elif group.type == "Billboard":
            note("Billboards do not turn to the viewer", group.name or group.place)
        elif group.type in ("Switch", "LOD"):
            shown = children[choice : choice + 1] if choice >= 0 else []
            if len(shown) < len(children):
                note("Other choices and coarser levels are left out", group.name or group.place)
            return shown
        return children
