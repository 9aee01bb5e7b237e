"""Light strings: many lamps that share the settings of one light."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from .fields import LARGEST, Field, Number, Vector
from .records import Record


@dataclass(frozen=True)
class PerLamp(Field):
    """One number or vector for each lamp, as a read-only array."""

    item: Number
    optional: bool = True

    def clean(self, value: Any) -> NDArray[np.float64] | None:
        if value is None and self.optional:
            return None
        try:
            array = np.array(value, np.float64)
        except (TypeError, ValueError, OverflowError):
            raise self.refuse(value) from None
        item_shape = (3,) if isinstance(self.item, Vector) else ()
        if array.shape == (0,):
            array = array.reshape(0, *item_shape)
        if array.ndim == 0 or array.shape[1:] != item_shape:
            raise self.refuse(value)
        if len(outside := np.nonzero(~(np.abs(array) <= LARGEST))[0]):
            lamp = outside[0]
            raise InputError(f"lamp {lamp + 1}: {self.item.refuse(array[lamp].tolist())}")
        array.flags.writeable = False
        return array

    def allowed(self) -> str:
        return f"a list with {self.item.allowed()} for each lamp" + ", or null" * self.optional

    def schema(self) -> dict[str, Any]:
        return {
            "type": ["array", "null"] if self.optional else "array",
            "items": self.item.schema(),
        }

    def to_json(self, value: NDArray[np.float64] | None) -> list[Any] | None:
        return None if value is None else list(value.tolist())


class LightString(Record):
    """Where the lamps of a light stand. What is left out is as for the light itself."""

    offsets: Annotated[
        NDArray[np.float64],
        PerLamp("From the light's location to each lamp", Vector("", unit="meters"), False),
    ]
    directions: Annotated[
        NDArray[np.float64] | None, PerLamp("Where each lamp points", Vector(""))
    ] = None
    vertical_axes: Annotated[
        NDArray[np.float64] | None, PerLamp("Which way is up for each lamp's lobe", Vector(""))
    ] = None
    phases: Annotated[
        NDArray[np.float64] | None,
        PerLamp("How much later each lamp's behaviors run", Number("", -LARGEST, unit="seconds")),
    ] = None

    def check(self) -> None:
        for name in self.FIELDS:
            values = getattr(self, name)
            if values is not None and len(values) != len(self.offsets):
                raise InputError(f"{name}: has {len(values)} entries for {len(self.offsets)} lamps")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LightString) and all(
            np.array_equal(getattr(self, name), getattr(other, name)) for name in self.FIELDS
        )

    def __hash__(self) -> int:
        return len(self.offsets)

    def __repr__(self) -> str:
        return f"LightString({len(self.offsets)} lamps)"

    def transformed(self, linear: NDArray[np.float64]) -> "LightString":
        """The string under a 3 x 3 matrix."""
        vectors = {name: getattr(self, name) for name in ("offsets", "directions", "vertical_axes")}
        return self.replace(**{name: v @ linear.T for name, v in vectors.items() if v is not None})
