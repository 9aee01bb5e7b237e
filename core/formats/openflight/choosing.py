"""Which children of a node are shown, and how large the scene will be, before it is built."""

import numpy as np

from ...errors import InputError
from ..budget import Budget
from ..notes import Notes
from . import layouts
from .layouts import MOST_DEPTH, Op
from .loading import MOST_NODES, Element
from .scanning import too_deep

MOST_LAMPS = 10_000_000


def prune(root: Element, notes: Notes) -> None:
    """Keep what is seen from nearby at the start. Refuses a graph that is cyclic or too large."""
    sizes: dict[Element, tuple[int, int, int] | None] = {}
    budgets = [
        Budget(f"{what}, with instances and references written out", most)
        for what, most in (("nodes", MOST_NODES), ("lamps", MOST_LAMPS))
    ]

    def measure(element: Element, depth: int) -> tuple[int, int, int]:
        """Its nodes, lamps and levels."""
        if element not in sizes and depth <= MOST_DEPTH:
            sizes[element] = None
            element.children = _shown(element, notes)
            nodes, lamps, levels = 1, int(element.file.faces.lists.spans(element.number)[1]), 0
            for child in element.children:
                size = measure(child, depth + 1)
                nodes, lamps, levels = nodes + size[0], lamps + size[1], max(levels, size[2] + 1)
            sizes[element] = nodes * element.copies, lamps * element.copies, levels
            for budget, amount in zip(budgets, (nodes, lamps), strict=True):
                budget.check(amount * element.copies)
        if (found := sizes.get(element, (0, 0, 0))) is None:
            raise InputError(f"{element.place}: an instance contains itself")
        if depth + found[2] > MOST_DEPTH:
            raise InputError(f"{element.place}: {too_deep()}")
        return found

    measure(root, 0)


def _shown(element: Element, notes: Notes) -> list[Element]:
    children = element.children

    def keep(flags: list[bool], reason: str) -> list[Element]:
        for child, is_kept in zip(children, flags, strict=True):
            if not is_kept:
                notes.add(reason, child.name or child.place)
        return [child for child, is_kept in zip(children, flags, strict=True) if is_kept]

    if element.opcode == Op.SWITCH:
        switch = layouts.SWITCH.unpack(element.data)
        mask = element.data[len(layouts.SWITCH.blank) + 4 * switch.current * switch.words :]
        words = np.frombuffer(mask, ">u4", min(switch.words, len(mask) // 4)).tolist()
        flags = [
            n // 32 < len(words) and bool(words[n // 32] >> n % 32 & 1)
            for n in range(len(children))
        ]
        children = keep(flags, "Switched off, and left out")
    elif element.opcode == Op.GROUP and layouts.GROUP.unpack(element.data).flags & layouts.ANIMATED:
        children = keep(
            [not n for n in range(len(children))], "Later animation frames are left out"
        )
    distances = {
        child: max(0.0, layouts.LEVEL_OF_DETAIL.unpack(child.data).nearest)
        for child in children
        if child.opcode == Op.LEVEL_OF_DETAIL
    }
    nearest = min(distances.values(), default=0)
    flags = [distances.get(child, nearest) == nearest for child in children]
    return keep(flags, "Farther levels of detail are left out")
