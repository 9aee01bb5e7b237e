"""Long lists of numbers to and from text, at the speed of numpy."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError

LARGEST = 1e30

_SEPARATOR = re.compile(r"[\s,]")
_TO_SPACES = str.maketrans(",\t\r\n", "    ")
# Pieces of these sizes stay in the processor's cache.
_CHARACTERS_AT_ONCE = 1 << 16
_ROWS_AT_ONCE = 1 << 13


def parse_numbers(text: str, dtype: type) -> NDArray[Any]:
    """Numbers between white space or commas."""
    pieces, start = [], 0
    while start < len(text):
        gap = _SEPARATOR.search(text, start + _CHARACTERS_AT_ONCE)
        end = gap.end() if gap else len(text)
        pieces.append(_parse_piece(text[start:end].translate(_TO_SPACES), dtype))
        start = end
    values: NDArray[Any] = np.concatenate(pieces) if pieces else np.empty(0, dtype)
    if dtype is np.float64 and not np.abs(values).max(initial=0) <= LARGEST:
        raise InputError(f"holds a number that is not finite, or is beyond {LARGEST:g}")
    return values


def _parse_piece(text: str, dtype: type) -> NDArray[Any]:
    # Older numpy would cut a fraction off an index, with only a warning.
    is_plain = dtype is np.float64 or not any(mark in text for mark in ".eEnN")
    if len(text) > 200 and is_plain and not text.isspace():
        try:
            return np.loadtxt([text], dtype, comments=None, ndmin=1)
        except ValueError:
            pass  # Word by word, hexadecimal is understood and a fault gets named.
    return np.array([_parse_word(word, dtype) for word in text.split()], dtype)


def _parse_word(word: str, dtype: type) -> float:
    try:
        value = float(int(word, 16) if "x" in word.lower() else word)
        if dtype is np.float64 or (value.is_integer() and abs(value) < 2**53):
            return value
    except (ValueError, OverflowError):
        pass
    raise InputError(f'"{word:.40}" is not a {"" if dtype is np.float64 else "whole "}number')


def format_numbers(values: NDArray[Any]) -> Iterator[bytes]:
    """A list of whole numbers, or rows of fractions with at least six digits in the largest."""
    largest = float(np.abs(values).max(initial=0))
    if not largest <= LARGEST:
        raise InputError("a mesh holds a number that is not finite")
    if largest >= 1e12 or 0 < largest < 1e-9:
        yield " ".join(map(repr, values.ravel().tolist())).encode()
        return
    decimal_groups = 0
    if values.dtype.kind == "f":
        decimal_groups = 2
        while 0 < largest * 1000**decimal_groups < 1e5:
            decimal_groups += 1
    whole_groups = (len(str(int(largest) + 1)) + 2) // 3
    for start in range(0, len(values), _ROWS_AT_ONCE):
        piece = values[start : start + _ROWS_AT_ONCE].ravel()
        yield _format_piece(piece, whole_groups, decimal_groups) + b"\n"


def _format_piece(values: NDArray[Any], whole_groups: int, decimal_groups: int) -> bytes:
    """Digits are looked up three at a time. Zero bytes stand for blanks, and go at the end."""
    leading, units, trailing = _digit_tables()
    scaled = np.rint(values.astype(np.float64) * 1000.0**decimal_groups).astype(np.int64)
    rest = np.abs(scaled)
    words = np.zeros((len(values), whole_groups + decimal_groups), "<u4")
    is_end = np.ones(len(values), bool)
    for column in reversed(range(words.shape[1])):
        higher = rest // 1000
        group, rest = rest - higher * 1000, higher
        if column >= whole_groups:
            word = trailing[group + 1000 * is_end]
            is_end &= group == 0
            if column == whole_groups:
                word |= ~is_end * np.uint32(ord("."))
        else:
            word = (units if column == whole_groups - 1 else leading)[group + 1000 * (rest == 0)]
        words[:, column] = word
    text = np.empty((len(values), 4 * words.shape[1] + 1), np.uint8)
    text[:, :-1] = words.view(np.uint8)
    text[:, 0] = (scaled < 0) * np.uint8(ord("-"))
    text[:, -1] = ord(" ")
    return text.tobytes().translate(None, b"\0")


@cache
def _digit_tables() -> list[NDArray[np.uint32]]:
    """Each has a blank and three digits for 0 to 999, then the same without needless zeros."""
    full = [f"{number:03}" for number in range(1000)]
    shortened = (
        [digits.lstrip("0") for digits in full],
        [digits.lstrip("0") or "0" for digits in full],
        [digits.rstrip("0") for digits in full],
    )
    return [np.array(["\0" + d for d in full + short], "S4").view("<u4") for short in shortened]
