"""Tables of points, as spreadsheets save them and people type them."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, located
from ..files import MEGABYTE, PathLike, read_text
from ..lights.fields import LARGEST

MOST_MEGABYTES = 512
MOST_LINES = 20_000_000

_POSITION, _NORMAL = ("x", "y", "z"), ("nx", "ny", "nz")
_SEPARATORS = ";\t|, "
_MOST_TITLE_LINES = 100
_METERS = re.compile(r"\s*[(\[]m[)\]]$")
_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
_MAYBE_COMMENT = re.compile(r'\n[ "]*#')
_SPREADSHEET_ERROR = re.compile(r"#(N/?[ADV]|[^\sa-z]+[!?])")  # #N/A, #DIV/0!, #WERT!
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


class PointTable(NamedTuple):
    points: NDArray[np.float64]
    normals: NDArray[np.float64]
    """Zero where the file gives none."""


class _Layout(NamedTuple):
    first_line: int
    separator: str
    columns: dict[str, int]
    width: int


def read_points(path: PathLike) -> PointTable:
    """Read columns `x, y, z` and, if present, `nx, ny, nz`. Other columns are ignored."""
    with located(path):
        text = read_text(path, MOST_MEGABYTES).replace("\N{MINUS SIGN}", "-")
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        if text.count("\n") > MOST_LINES:
            raise InputError(f"the file is longer than the limit of {MOST_LINES:,} lines")
        layout = _find_layout(text[:MEGABYTE].split("\n")[:_MOST_TITLE_LINES])
        numbers = _at_once(text, layout)
        if numbers is None:
            numbers = _numbers(*_cells(list(io.StringIO(text)), layout), layout)
    points = np.ascontiguousarray(numbers[:, :3])
    return PointTable(points, numbers[:, 3:] if numbers.shape[1] > 3 else np.zeros_like(points))


def _rows(lines: list[str], separator: str, first: int = 0) -> Iterator[tuple[int, list[str]]]:
    """The rows after `first` lines, each with its line number."""
    lines = [line.strip() for line in lines[first:]] if separator == " " else lines[first:]
    reader = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    rows, start = reader(lines), 0
    try:
        for row in rows:
            if rows.line_num > start + 1:  # a stray quote must not swallow the rows below it
                list(reader(lines[start : rows.line_num], strict=True))
            yield first + start + 1, row
            start = rows.line_num
    except csv.Error:
        place = f"line {first + start + 1}"
        raise InputError(f"{place}: a cell is too long, or its quote is not closed") from None


def _find_layout(lines: list[str]) -> _Layout:
    """The header, under any title; or else a first row of three or six numbers."""
    splits = [
        (number, separator, [_METERS.sub("", cell.strip(" #\t\xa0").lower()) for cell in row])
        for number, line in enumerate(lines)
        for separator in _SEPARATORS
        for _, row in _rows([line], separator)
    ]
    for number, separator, names in splits:
        if set(_POSITION) <= set(names):
            wanted = _POSITION + _NORMAL if set(_NORMAL) & set(names) else _POSITION
            for name in wanted:
                if names.count(name) != 1:
                    problem = "appears twice" if name in names else "is missing"
                    raise InputError(f'line {number + 1}: the column "{name}" {problem}')
            return _Layout(number + 1, separator, {n: names.index(n) for n in wanted}, len(names))
    for number, separator, cells in islice((s for s in splits if any(s[2])), len(_SEPARATORS)):
        if len(cells) in (3, 6) and all(_is_number(cell.replace(",", ".")) for cell in cells):
            columns = dict(zip(_POSITION + _NORMAL, range(len(cells)), strict=False))
            return _Layout(number, separator, columns, len(cells))
    raise InputError("found no header with the columns x, y and z")


def _at_once(text: str, layout: _Layout) -> NDArray[np.float64] | None:
    """The numbers of a faultless table with one full row to a line. Others are read by row."""
    separator = layout.separator
    body = "".join(text.split("\n", layout.first_line)[layout.first_line :])
    no_point = rf"\n(?:[ \t{separator}]*|#(?: .*)?)(?=\n)"
    body = re.sub(no_point, "", f"\n{body}\n").removesuffix("\n")
    if not body.strip() or ' "' in body or _MAYBE_COMMENT.search(body):
        return None
    if _SUMMARY.search(body, body.rfind("\n")):
        return None
    if separator == ";" and "." not in body:
        body = body.replace(",", ".")
    names = {index: name for name, index in layout.columns.items()}
    try:
        rows = np.loadtxt(
            io.BytesIO(body.encode()),
            [(names[i], "f8") if i in names else (str(i), "U1") for i in range(layout.width)],
            comments=None,
            delimiter=None if separator == " " else separator,
            quotechar='"',
            encoding="utf-8",
            ndmin=1,
        )
    except ValueError:
        return None
    numbers = np.column_stack([rows[name] for name in layout.columns])
    is_whole = len(numbers) == body.count("\n")  # a stray quote swallows rows
    return numbers if is_whole and np.abs(numbers).max() <= LARGEST else None


def _cells(lines: list[str], layout: _Layout) -> tuple[list[str], list[int]]:
    """The wanted cells of all rows in one list, and the line number of each row."""
    line_numbers, cells = [], []
    indices, width = list(layout.columns.values()), layout.width
    for number, row in _rows(lines, layout.separator, layout.first_line):
        if not "".join(row).strip() or _is_comment(row, indices):
            continue
        if len(row) != width:
            if "".join(row[width:]).strip():
                raise InputError(f"line {number}: has {len(row)} values for {width} columns")
            row += [""] * (width - len(row))
        wanted = [row[index] for index in indices]
        if len(wanted) > 3 and not "".join(wanted[3:]).strip():
            wanted[3:] = "0", "0", "0"
        line_numbers.append(number)
        cells += wanted
        last_row = row
    if not cells:
        raise InputError("there are no points below the header")
    if any(_SUMMARY.fullmatch(cell.strip()) for cell in last_row):
        raise InputError(f"line {line_numbers[-1]}: this looks like a total; delete or rename it")
    return cells, line_numbers


def _is_comment(row: list[str], indices: list[int]) -> bool:
    """A name such as #12 starts no comment, and neither does a spreadsheet's #N/A."""
    if not row[0].startswith("#"):
        return False
    is_name = row[0][1:2].isdigit() and 0 not in indices
    return len(row) <= max(indices[:3]) or not (is_name or _SPREADSHEET_ERROR.fullmatch(row[0]))


def _numbers(cells: list[str], line_numbers: list[int], layout: _Layout) -> NDArray[np.float64]:
    def refuse(index: int, cause: str) -> InputError:
        row, column = divmod(index, len(layout.columns))
        place = f"line {line_numbers[row]}, column {list(layout.columns)[column]}"
        return InputError(f'{place}: "{cells[index].strip():.40}" {cause}')

    plain = cells
    if commas := [index for index, cell in enumerate(cells) if "," in cell]:
        if any("." in cell for cell in cells) or (
            layout.separator != ";"
            and all(_MAYBE_THOUSANDS.fullmatch(cells[index].strip()) for index in commas)
        ):
            raise refuse(commas[0], "is ambiguous; use a decimal point and no thousands separator")
        plain = [cell.replace(",", ".") for cell in cells]
    try:
        numbers = np.array(plain, np.float64)
    except ValueError:
        index = next(index for index, cell in enumerate(plain) if not _is_number(cell))
        raise refuse(index, "is not a number") from None
    if len(outside := np.flatnonzero(~(np.abs(numbers) <= LARGEST))):
        raise refuse(int(outside[0]), f"must be a number from {-LARGEST:g} to {LARGEST:g}")
    return numbers.reshape(len(line_numbers), -1)


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
