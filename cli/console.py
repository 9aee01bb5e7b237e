"""Results go to standard output. Progress and warnings go through `log` to standard error."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..core.formats.notes import remarks_and_warnings
from ..core.wording import printable

log = logging.getLogger("drm_lights")


def warn(place: object, lines: Iterable[str]) -> None:
    for line in lines:
        log.warning("warning: %s: %s", place, printable(line))


def show_notes(output: Path, notes: Sequence[str]) -> None:
    remarks, warnings = remarks_and_warnings(notes)
    for remark in remarks:
        log.info("%s: %s", output, remark)
    warn(output, warnings)
