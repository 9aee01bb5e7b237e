"""Numbers that change when a light or a mesh does, and stay the same from run to run."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .compiler import kernel
from .rig import Rig
from .tables import Table

Words = NDArray[np.uint32]


def light_digests(rig: Rig) -> list[int]:
    """A digest of each light as it stands, whatever its name and its place in the list."""
    lights, first_lamps = rig.tables.lights, rig.tables.first_lamps
    digests = _of_rows(lights, "first_behavior", np.arange(len(lights) + 1))
    digests += _of_rows(rig.lamps, "light", first_lamps)
    return list(digests.tolist())


def digest(values: NDArray[Any]) -> int:
    """Of a contiguous array of 32-bit numbers, ten times as fast as a CRC."""
    return int(_of_stretches(values.view(np.uint32).reshape(-1), np.array([0, values.size]))[0])


def _of_rows(table: Table, ignored: str, edges: NDArray[np.int64]) -> Words:
    words = table.view(np.uint32).copy()
    words.view(table.dtype)[ignored] = 0
    return _of_stretches(words, edges * (table.dtype.itemsize // 4))


@kernel
def _of_stretches(words: Words, edges: NDArray[np.int64]) -> Words:
    """Each word is mixed with its place, or moving and mirroring a grid could cancel out."""
    digests = np.zeros(len(edges) - 1, np.uint32)
    for number in range(len(digests)):
        stretch, total = words[edges[number] : edges[number + 1]], np.uint32(0)
        for i in range(len(stretch)):
            word = np.uint32(stretch[i] + np.uint32(i) * np.uint32(0x9E3779B1))
            for factor in (0x85EBCA6B, 0xC2B2AE35):
                word = np.uint32(np.uint32(word ^ (word >> 16)) * np.uint32(factor))
            total = np.uint32(total + np.uint32(word ^ (word >> 16)))
        digests[number] = total
    return digests
