"""Results go to standard output. Progress and warnings go through `log` to standard error."""

import logging
from collections.abc import Iterable

from ..core.wording import printable

log = logging.getLogger("drm_lights")


def warn(place: object, lines: Iterable[str]) -> None:
    for line in lines:
        log.warning("warning: %s: %s", place, printable(line))
