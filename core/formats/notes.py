"""What a reader or a writer tells the user."""

from collections.abc import Sequence

from ..lights import Light
from ..wording import listed

LEFT_OUT = "Not supported, and left out"
_LOST = "Other programs lose"


class Remark(str):
    """A note that tells of no loss, such as the color space, and so is not shown as a warning."""


def remarks_and_warnings(notes: Sequence[str]) -> tuple[list[str], list[str]]:
    remarks: list[str] = [note for note in notes if isinstance(note, Remark)]
    return remarks, [note for note in notes if not isinstance(note, Remark)]


class Notes:
    """Items, gathered by the reason for which they are listed."""

    def __init__(self) -> None:
        self._items: dict[str, dict[str, None]] = {}

    def add(self, reason: str, item: str) -> None:
        self._items.setdefault(reason, {})[f"{item:.120}"] = None

    def add_loss(self, what: str, light: Light) -> None:
        self.add(f"{_LOST} {what}", light.name or light.LABEL)

    def lines(self) -> list[str]:
        return [
            f"{reason}: {listed(items, 4 if reason.startswith(_LOST) else 20)}"
            for reason, items in self._items.items()
        ]
