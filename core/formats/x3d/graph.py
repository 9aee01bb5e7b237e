"""Which nodes stand under which, with Inline and PROTO followed, and within the limits."""

from ...errors import located
from ..limits import times_placed
from .loading import Loader
from .tree import MOST_DEPTH, Element

_PLAIN_GROUPS = "Anchor Billboard CADAssembly CADLayer CADPart Collision Group HAnimJoint"
_PLAIN_GROUPS += " HAnimSegment HAnimSite Layer MatrixTransform StaticGroup Transform Viewport"
_CHILD_FIELDS = dict.fromkeys([*_PLAIN_GROUPS.split(), "Inline", "Scene"], ("children",)) | {
    "CADFace": ("shape", "children"),
    "HAnimHumanoid": ("skeleton", "skin"),
    "LayerSet": ("layers", "children"),
    "LOD": ("level", "children"),
    "Switch": ("choice", "children"),
}
_INVISIBLE = "Invisible nodes are left out"


class Graph:
    """Measures a scene before anything is built, since each `USE` can double its size."""

    def __init__(self, loader: Loader, roots: list[Element]) -> None:
        self._loader = loader
        self.children: dict[Element, list[Element]] = {}
        """For each grouping node."""
        self.root = Element("Scene", fields={"children": roots})
        self.counts = times_placed(
            self.root, self._children_of, lambda element: element.place, most_depth=MOST_DEPTH
        )

    def _children_of(self, element: Element) -> list[Element]:
        if element.type not in _CHILD_FIELDS:
            return []
        children = map(self._loader.expanded, self._shown(element))
        self.children[element] = list(filter(self._is_visible, children))
        return self.children[element]

    def _is_visible(self, element: Element) -> bool:
        if "visible" not in element.fields or _hides_children(element):
            return True
        with located(element.place):
            is_visible = element.flag("visible", True)
        if not is_visible:
            self._loader.note(_INVISIBLE, element.name or element.place)
        return is_visible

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
        elif _hides_children(group):
            flags = " ".join(group.strings("visible")).replace(",", " ").lower().split()
            if hidden := {number for number, flag in enumerate(flags) if flag == "false"}:
                note(_INVISIBLE, f"some of {group.name or group.place}")
            return [child for number, child in enumerate(children) if number not in hidden]
        elif group.type == "Billboard":
            note("Billboards do not turn to the viewer", group.name or group.place)
        elif group.type in ("Switch", "LOD"):
            shown = children[choice : choice + 1] if choice >= 0 else []
            if len(shown) < len(children):
                note("Other choices and coarser levels are left out", group.name or group.place)
            return shown
        return children


def _hides_children(group: Element) -> bool:
    """Whether its `visible` is a list, with a flag for each child."""
    return group.type == "CADLayer" and group.file.version < (4, 0)
