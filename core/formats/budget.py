"""Limits on what a file may ask for."""

from dataclasses import dataclass

from ..errors import InputError


@dataclass
class Budget:
    """Something that a small file could ask for without end."""

    what: str
    limit: int
    spent: int = 0

    def check(self, amount: int) -> None:
        if self.spent + amount > self.limit:
            raise InputError(f"the scene has more than the limit of {self.limit:,} {self.what}")

    def spend(self, amount: int) -> None:
        self.check(amount)
        self.spent += amount
