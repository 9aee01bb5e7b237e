"""Checking a PLY file before Blender's importer, which a false count or a long line brings down."""

import re
from pathlib import Path
from typing import BinaryIO

from ..errors import InputError
from ..files import MEGABYTE
from .limits import CORNERS

LONGEST_LINE = 60_000

_HEADER = re.compile(rb"ply\s.*?^end_header\s", re.DOTALL | re.MULTILINE)
_ELEMENT = re.compile(rb"^\s*element\s+(\S+)\s+(\S+)", re.MULTILINE)


def check_ply(path: Path) -> dict[str, int]:
    """Returns how many rows each element has."""
    with path.open("rb") as file:
        if not (found := _HEADER.match(file.read(MEGABYTE))):
            raise InputError('not a PLY file, whose header runs from "ply" to "end_header"')
        header, room, counts = found[0], path.stat().st_size - found.end(), {}
        for element in _ELEMENT.finditer(header):
            name, count = (word[:40].decode(errors="replace") for word in element.groups())
            place = f"line {_line_at(header, element.start(1))}"
            if not count.isdecimal():
                raise InputError(f'{place}: the count must be a whole number, not "{count}"')
            counts[name] = int(count)
            # Even a value in binary takes a byte.
            properties = header[element.end() :].split(b"\nelement")[0].count(b"property")
            if (room := room - counts[name] * max(properties, 1)) < 0:
                raise InputError(f'{place}: the file is too short for {counts[name]:,} of "{name}"')
        CORNERS.check(max(counts.get("vertex", 0), 3 * counts.get("face", 0)))
        file.seek(0)
        is_text = re.search(rb"^format\s+ascii", header, re.MULTILINE)
        _check_lines(file, None if is_text else found.end())
    return counts


def _line_at(text: bytes, place: int) -> int:
    return text.count(b"\n", 0, place) + 1


def _check_lines(file: BinaryIO, end: int | None) -> None:
    """Without an `end`, in the whole file."""
    line = 1
    while (end is None or file.tell() < end) and (block := file.read(LONGEST_LINE)):
        if (last := block.rfind(b"\n")) >= 0:
            line += block.count(b"\n")
            file.seek(last + 1 - len(block), 1)
        elif len(block) == LONGEST_LINE:
            raise InputError(f"line {line}: is over the limit of {LONGEST_LINE:,} characters")
