"""Work that gives the share of it that is done, now and then."""

from collections.abc import Iterator


def in_turn(*parts: tuple[float, Iterator[float]]) -> Iterator[float]:
    """Run parts one after the other. Each comes with a guess at how long it takes, in any unit."""
    total, done = sum(weight for weight, _ in parts), 0.0
    for weight, steps in parts:
        for share in steps:
            yield (done + weight * share) / total
        done += weight
