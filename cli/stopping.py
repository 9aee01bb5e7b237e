"""Ctrl-C and SIGTERM, as an exception that clears away unfinished files on its way out."""

import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_SECONDS_TO_TIDY = 10
_stops: list[float] = []


@contextmanager
def stopped_by(*signals: signal.Signals) -> Iterator[None]:
    """Blender would take Ctrl-C for itself, and SIGTERM would end the process where it stands."""
    with ExitStack() as undo:
        undo.callback(_stops.clear)
        for number in signals:
            undo.callback(signal.signal, number, signal.signal(number, _stop) or signal.SIG_DFL)
        yield


def raise_if_stopped() -> None:
    """Blender swallows an exception in its handlers, and rewords one in its operators."""
    if _stops:
        raise KeyboardInterrupt


def _stop(*_: object) -> None:
    # A signal often comes twice, to the process and to its group. That must not end the tidying.
    if not _stops or time.monotonic() > _stops[-1] + _SECONDS_TO_TIDY:
        _stops.append(time.monotonic())
        raise KeyboardInterrupt
