"""Numbers that change when a light or a mesh does, and stay the same from run to run."""

import zlib

import numpy as np
from numpy.typing import NDArray

from ..lights import Source
from .rig import Rig
from .tables import Table


def light_digests(rig: Rig) -> list[int]:
    """A digest of each light as it stands, whatever its name and its place in the list."""
    digests = _row_digests(rig.tables.lights, "first_behavior")
    running = np.cumsum(np.insert(_row_digests(rig.lamps, "light"), 0, 0), dtype=np.uint32)
    digests += np.diff(running[rig.tables.first_lamps])
    result: list[int] = digests.tolist()
    models, attachments = rig.copies.models, rig.copies.attachments()
    has_scope = np.array([isinstance(m, Source) and m.has_scope for m in models], np.bool_)
    for index in np.flatnonzero(has_scope[rig.copies.model_of]).tolist():
        result[index] += zlib.crc32("\n".join(attachments[index]).encode())
    return result


def shape_digest(positions: NDArray[np.float32]) -> int:
    return int(positions.view(np.uint32).sum(dtype=np.uint32))


def _row_digests(table: Table, ignored: str) -> NDArray[np.uint32]:
    words = table.view(np.uint32).reshape(len(table), table.dtype.itemsize // 4)
    weights = np.cumprod(np.full(words.shape[1], 0x9E3779B1, np.uint32), dtype=np.uint32)
    weights[table.dtype.fields[ignored][1] // 4] = 0  # type: ignore[index]
    # Folding the high bits down keeps two flipped signs from cancelling.
    return np.asarray((words ^ (words >> 15)) @ weights)
