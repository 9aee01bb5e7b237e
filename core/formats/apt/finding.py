"""One airport's rows out of a file that may hold the whole world, a block of text at a time."""

import io
import re
from collections.abc import Generator
from contextlib import closing
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ...files import MEGABYTE
from ...wording import counted, listed
from ..unzipping import Unzipped

MOST_MEGABYTES = 4096
MOST_AIRPORT_MEGABYTES = 32
MOST_ROWS = 500_000
MOST_AIRPORTS = 500_000
_BLOCK = _LONGEST_LINE = MEGABYTE

# The start of an airport, and the other codes that it goes by.
_LANDMARK = re.compile(
    r"\n[ \t]*1(?:[67]?[ \t]+(?:\S+[ \t]+){3}(?P<code>\S{1,40})"
    r"|302[ \t]+(?:icao|iata|faa)_code[ \t]+(?P<alias>\S+))"
)


class Excerpt(NamedTuple):
    first_line: int
    lines: list[str]


def find_airport(path: Path, code: str) -> Excerpt:
    """The airport with this code, in any letter case. Without a code, the only airport."""
    wanted, codes, aliased = code.strip().upper(), list[str](), ""
    first_line, parts = 0, list[str]()
    with closing(_blocks(path)) as blocks:
        for line, block in blocks:
            start = 0 if parts else None
            for found in _LANDMARK.finditer(block):
                if found["alias"]:
                    if codes and not aliased and found["alias"].upper() == wanted:
                        aliased = codes[-1]
                    continue
                if start is not None and wanted:
                    return _excerpt(first_line, [*parts, block[start : found.start()]])
                codes.append(found["code"].upper())
                start, parts = None, []
                if codes[-1] == wanted or (not wanted and len(codes) == 1):
                    start = found.start()
                    first_line = line + block.count("\n", 0, start)
            if start is not None:
                parts.append(block[start:])
            if sum(map(len, parts)) > MOST_AIRPORT_MEGABYTES * MEGABYTE:
                raise InputError(f"{codes[-1]} is over the limit of {MOST_AIRPORT_MEGABYTES} MB")
            if len(codes) > MOST_AIRPORTS:
                raise InputError(f"the file holds more than {MOST_AIRPORTS:,} airports")
    if parts:
        return _excerpt(first_line, parts)
    if aliased:
        return find_airport(path, aliased)
    raise _not_found(wanted, codes)


def _excerpt(first_line: int, parts: list[str]) -> Excerpt:
    text = "".join(parts)
    if text.count("\n") > MOST_ROWS:
        raise InputError(f"line {first_line}: the airport is over the limit of {MOST_ROWS:,} rows")
    return Excerpt(first_line, text.split("\n")[1:])


def _blocks(path: Path) -> Generator[tuple[int, str], None, None]:
    """Whole lines, each with a line break in front, and the number of the first."""
    line, size = 1, 0
    with path.open("rb") as raw:
        data = Unzipped(raw) if path.suffix.lower() == ".gz" else raw
        # Only names hold other letters than ASCII, and old files have them in Latin-1.
        file = io.TextIOWrapper(data, "utf-8-sig", "replace")
        while block := file.read(_BLOCK):
            block += (rest := file.readline(_LONGEST_LINE))
            if len(rest) == _LONGEST_LINE:
                raise InputError("not an apt.dat file: it has a line of over 1 MB")
            if (size := size + len(block)) > MOST_MEGABYTES * MEGABYTE:
                raise InputError(f"the file is larger than the limit of {MOST_MEGABYTES} MB")
            yield line, "\n" + block.removesuffix("\n").replace("\N{NO-BREAK SPACE}", " ")
            line += block.count("\n")
    if not size:
        raise InputError("the file is empty")


def _not_found(wanted: str, codes: list[str]) -> InputError:
    if not codes:
        return InputError(
            "no airport found: an apt.dat file is UTF-8 text, with fields parted by spaces "
            'and a row such as "1 62 0 0 OMDB Dubai"'
        )
    holds = f"the file holds {counted(len(codes), 'airport')}"
    if not wanted:
        return InputError(f"{holds}; choose one by its code (--airport): {listed(codes, 40)}")
    if nearest := get_close_matches(wanted, codes, n=5):
        return InputError(f'no airport "{wanted:.40}"; did you mean {" or ".join(nearest)}?')
    return InputError(f'no airport "{wanted:.40}"; {holds}: {listed(codes, 40)}')
