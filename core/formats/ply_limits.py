"""Checking a PLY file before Blender's importer, which a false count or a long line brings down."""

import re
from pathlib import Path
from typing import BinaryIO

from ..errors import InputError
from ..files import MEGABYTE
from .limits import CORNERS

LONGEST_LINE = 60_000

_IN_NUMBERS = b"0123456789+-.eE \t\r\nnNaAiIfF"  # with nan and inf
_FREE_TEXT = (b"comment", b"obj_info", b"property ")
_HEADER = re.compile(rb"ply\s.*?^end_header\s", re.DOTALL | re.MULTILINE)
_ELEMENT = re.compile(rb"^\s*element\s+(\S+)\s+(\S+)", re.MULTILINE)


def check_ply(path: Path) -> dict[str, int]:
    """Returns how many rows each element has."""
    with path.open("rb") as file:
        if not (found := _HEADER.match(file.read(MEGABYTE))):
            raise InputError('not a PLY file, whose header runs from "ply" to "end_header"')
        _check_header(header := found[0])
        counts = _counts(header, path.stat().st_size - len(header))
        CORNERS.check(max(counts.get("vertex", 0), 3 * counts.get("face", 0)))
        if re.search(rb"^format\s+ascii", header, re.MULTILINE):
            file.seek(len(header))
            _check_numbers(file, _line_at(header, len(header)))
    return counts


def _check_header(header: bytes) -> None:
    for number, line in enumerate(header.splitlines(), 1):
        if number == 1 and line != b"ply":
            raise InputError('line 1: must be "ply" alone, without even a space after it')
        if len(line) >= LONGEST_LINE:
            raise _too_long(number)
        if not line.startswith(_FREE_TEXT) and (odd := re.search(rb"[^\t -~]{1,9}", line)):
            raise InputError(
                f"line {number}: {odd[0].decode(errors='replace')!r} is not plain text"
            )


def _counts(header: bytes, room: int) -> dict[str, int]:
    counts = {}
    for element in _ELEMENT.finditer(header):
        name, count = (word[:40].decode(errors="replace") for word in element.groups())
        place = f"line {_line_at(header, element.start(1))}"
        if not count.isdecimal():
            raise InputError(f'{place}: the count must be a whole number, not "{count}"')
        counts[name] = int(count)
        # Even a value in binary takes a byte.
        properties = header[element.end() :].split(b"\nelement")[0].count(b"\nproperty")
        if (room := room - counts[name] * max(properties, 1)) < 0:
            raise InputError(f'{place}: the file is too short for {counts[name]:,} of "{name}"')
    return counts


def _line_at(text: bytes, place: int) -> int:
    return text.count(b"\n", 0, place) + 1


def _check_numbers(file: BinaryIO, line: int) -> None:
    """The rows of a text file. Blender names no place for a fault in them."""
    while block := file.read(LONGEST_LINE):
        if strays := block.translate(None, _IN_NUMBERS):
            place = block.index(strays[:1])
            text = block[place : place + 20].splitlines()[0].decode(errors="replace")
            raise InputError(f"line {line + _line_at(block, place) - 1}: {text!r} is not a number")
        if (last := block.rfind(b"\n")) >= 0:
            line += block.count(b"\n")
            file.seek(last + 1 - len(block), 1)
        elif len(block) == LONGEST_LINE:
            raise _too_long(line)


def _too_long(line: int) -> InputError:
    return InputError(f"line {line}: is over the limit of {LONGEST_LINE:,} characters")
