"""Errors that a user can act on. Commands and operators show them without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from .wording import listed


class InputError(ValueError):
    """Something is wrong with what the user gave. The message reads "file: place: cause"."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` in front of the message of any input or file error raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    except OSError as error:
        raise InputError(f"{place}: {error.strerror or error}") from None


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    names = list(known)
    if nearest := get_close_matches(f"{name!s:.80}", names, n=1, cutoff=0.5):
        hint = f'did you mean "{nearest[0]}"?'
    else:
        hint = f"choose from {listed(names, 40)}" if names else "none is defined"
    return InputError(f'unknown {kind} "{name!s:.80}"; {hint}')
