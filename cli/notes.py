"""Showing the notes of an export. It stands apart from `console`, so `--help` loads no numpy."""

from collections.abc import Sequence
from pathlib import Path

from ..core.formats.notes import remarks_and_warnings
from .console import log, warn


def show_notes(output: Path, notes: Sequence[str]) -> None:
    remarks, warnings = remarks_and_warnings(notes)
    for remark in remarks:
        log.info("%s: %s", output, remark)
    warn(output, warnings)
