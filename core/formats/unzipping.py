"""Reading gzip data that may be made to grow without end."""

import gzip
import zlib
from typing import BinaryIO

from ..errors import InputError
from ..files import MEGABYTE

MOST_GROWTH = 200
GRACE_MEGABYTES = 32


class Unzipped(gzip.GzipFile):
    """Guards `read1`, through which `io.TextIOWrapper` reads."""

    def __init__(self, packed: BinaryIO) -> None:
        super().__init__(fileobj=packed, mode="rb")
        self._packed, self._unpacked = packed, 0

    def read1(self, size: int = MEGABYTE) -> bytes:
        try:
            data = super().read1(size)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError("the gzip data is cut short or damaged") from None
        self._unpacked += len(data)
        if self._unpacked > max(GRACE_MEGABYTES * MEGABYTE, MOST_GROWTH * self._packed.tell()):
            raise InputError(f"it unzips to more than the limit of {MOST_GROWTH} times its size")
        return data
