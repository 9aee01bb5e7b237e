"""Which children of a node are shown: what is seen from nearby, at the start."""

import numpy as np

from ..notes import Notes
from . import layouts
from .layouts import Op
from .loading import Element


def shown_children(element: Element, notes: Notes) -> list[Element]:
    children = element.children

    if not children:
        return children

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
