"""What a file may ask for. A small one can ask without end, so it is measured first."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from ..errors import InputError

T = TypeVar("T", bound=Hashable)


class Limit(NamedTuple):
    most: int
    what: str

    def check(self, amount: float) -> None:
        if amount > self.most:
            raise InputError(f"the scene has more than the limit of {self.most:,} {self.what}")


NODES = Limit(1_000_000, "nodes")
CORNERS = Limit(250_000_000, "face corners and points")
LIGHTS = Limit(500_000, "lights and behaviors")
LAMPS = Limit(10_000_000, "lamps")
MOST_DEPTH = 200
MOST_BLENDER_DEPTH = 500
"""For the formats that Blender reads, whose skeletons can be long chains."""


@dataclass
class Budget:
    """A limit that is used up bit by bit."""

    limit: Limit
    spent: int = 0

    def check(self, amount: int) -> None:
        self.limit.check(self.spent + amount)

    def spend(self, amount: int) -> None:
        self.check(amount)
        self.spent += amount


def too_deep(most: int = MOST_DEPTH) -> InputError:
    return InputError(f"nodes are nested deeper than the limit of {most}")


def times_placed(
    root: T,
    children_of: Callable[[T], Iterable[T]],
    place_of: Callable[[T], str],
    copies_of: Callable[[T], int] = lambda node: 1,
    most_depth: int = MOST_DEPTH,
) -> dict[T, int]:
    """How often each node stands in a scene whose nodes may have several parents.

    Refuses a graph that is cyclic, too deep or too large. Asks once for each node's children.
    """
    children: dict[T, list[T]] = {}
    measures: dict[T, tuple[int, int]] = {}

    def measure(node: T, depth: int) -> tuple[int, int]:
        """How many nodes it comes to, and how many levels lie below it."""
        size, levels = measures.get(node, (1, 0))
        if depth + levels > most_depth:
            raise InputError(f"{place_of(node)}: {too_deep(most_depth)}")
        if node in measures:
            return size, levels
        if node in children:
            raise InputError(f"{place_of(node)}: it contains itself")
        children[node], copies = list(children_of(node)), copies_of(node)
        for child in children[node]:
            child_size, child_levels = measure(child, depth + 1)
            size, levels = size + child_size, max(levels, child_levels + 1)
        if size * copies > NODES.most:
            raise InputError(
                f"{place_of(node)}: with its instances written out, "
                f"it has more than the limit of {NODES.most:,} nodes"
            )
        measures[node] = size * copies, levels
        return measures[node]

    measure(root, 0)
    counts = dict.fromkeys(measures, 0) | {root: 1}
    for node in reversed(measures):  # parents were finished last
        counts[node] *= copies_of(node)
        for child in children[node]:
            counts[child] += counts[node]
    return counts
