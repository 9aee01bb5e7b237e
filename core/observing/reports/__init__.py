"""Observations and verdicts as a table, JSON, CSV or a web page."""

from collections.abc import Callable, Iterator
from pathlib import Path

from ...errors import InputError
from ...files import replacing
from .data import as_csv, as_json
from .page import as_html
from .tables import Report, as_text

__all__ = ["WRITERS", "Report", "write_report", "writer_for"]

Writer = Callable[[Report], Iterator[str]]
WRITERS: dict[str, Writer] = {".html": as_html, ".json": as_json, ".csv": as_csv, ".txt": as_text}


def writer_for(path: Path) -> Writer:
    if path.suffix.lower() not in WRITERS:
        raise InputError(f"{path}: cannot write this format; use one of {' '.join(WRITERS)}")
    return WRITERS[path.suffix.lower()]


def write_report(report: Report, path: Path) -> None:
    """Write in the format of the path's extension."""
    writer = writer_for(path)
    with (
        replacing(path) as temporary,
        temporary.open("w", encoding="utf-8", errors="replace", newline="\n") as file,
    ):
        file.writelines(writer(report))
