"""Long lists of numbers to and from text, at the speed of numpy."""

import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson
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
    decimals = max(6, 5 - math.floor(math.log10(largest + 1e-30)))
    for start in range(0, len(values), _ROWS_AT_ONCE):
        piece = values[start : start + _ROWS_AT_ONCE].ravel()
        if values.dtype.kind == "f":
            piece = piece.astype(np.float64).round(decimals) + 0.0
        text = orjson.dumps(piece, option=orjson.OPT_SERIALIZE_NUMPY)
        yield text[1:-1].replace(b",", b" ") + b"\n"
