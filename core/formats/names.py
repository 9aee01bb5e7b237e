"""Names that must not repeat."""

from collections.abc import Iterable

LONGEST_NAME = 900
"""Leaves room for a number within what a text field takes."""


class UniqueNames:
    """Numbers a name from its second use on, by default as Blender does."""

    def __init__(
        self, pattern: str = "{}.{:03}", first: int = 1, taken: Iterable[str] = ()
    ) -> None:
        self._pattern, self._first = pattern, first
        self._next = dict.fromkeys(taken, first)

    def __call__(self, stem: str) -> str:
        name = stem
        while name in self._next:
            name = self._pattern.format(stem, self._next[stem])
            self._next[stem] += 1
        self._next[name] = self._first
        return name
