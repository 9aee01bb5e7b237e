"""Many lights as copies of a few models, which costs far less than a record for each."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..errors import located
from ..float32 import shortest
from .light import FRAME, Light, carried_frame

COLORS = ("ambient_color", "diffuse_color", "specular_color")
TINTS = (*COLORS, "intensity")
"""The fields of a source on which neither a check nor its reach depends."""


class Copies:
    """Light `i` is `models[model_of[i]]`, with the values in row `i` of the `own` columns.

    A column can be `name` or `attached_to` as a list, one of `FRAME` as a float64 array, or one of
    `TINTS` as a float32 array, in which NaN leaves the model's value. A model with a string has
    a single copy, and stands where that does.
    """

    def __init__(
        self,
        models: Sequence[Light],
        model_of: Sequence[int] | NDArray[np.intp] | None = None,
        own: Mapping[str, Any] | None = None,
    ) -> None:
        self.models, self.own = models, own or {}
        self.model_of = np.arange(len(models)) if model_of is None else np.array(model_of, np.intp)

    def __len__(self) -> int:
        return len(self.model_of)

    def __iter__(self) -> Iterator[Light]:
        return self.pick(range(len(self))) if self.own else iter(self.each_model())

    def each_model(self) -> list[Light]:
        return list(map(self.models.__getitem__, self.model_of.tolist()))

    def vectors(self, name: str) -> NDArray[np.float64]:
        """Each light's value for one of `FRAME`."""
        if name in self.own:
            return np.asarray(self.own[name])
        values = (part for model in self.models for part in model.__dict__[name])
        return np.fromiter(values, np.float64).reshape(-1, 3)[self.model_of]

    def attachments(self) -> Sequence[tuple[str, ...]]:
        """Each light's `attached_to`, which means something only for a source."""
        own: Sequence[tuple[str, ...]] | None = self.own.get("attached_to")
        return own or [getattr(model, "attached_to", ()) for model in self.each_model()]

    def with_own(self, **columns: Any) -> Self:
        return type(self)(self.models, self.model_of, {**self.own, **columns})

    def with_models(self, models: Mapping[int, Light]) -> Self:
        """Some of the lights, by index, as the only copies of new models."""
        if not models:
            return self
        every, model_of = [*self.models, *models.values()], self.model_of.copy()
        model_of[list(models)] = np.arange(len(self.models), len(every))
        used, model_of = np.unique(model_of, return_inverse=True)
        return type(self)([every[index] for index in used.tolist()], model_of, self.own)

    def transformed(self, matrices: NDArray[np.float64]) -> Self:
        """`Light.transformed` with a 3 x 4 matrix for each light."""
        with np.errstate(all="ignore"):
            frame, is_sound, scale = carried_frame(
                matrices.transpose(1, 2, 0), *(self.vectors(name).T for name in FRAME)
            )
        is_rigid = np.array([model.is_rigid for model in self.models], np.bool_)[self.model_of]
        rest, models = np.flatnonzero(~(is_sound & is_rigid & (scale == 1))).tolist(), {}
        for index, light in zip(rest, self.pick(rest), strict=True):
            with located(f'light "{light.name}"'):
                models[index] = light.transformed(matrices[index].tolist())
        placed = {name: np.stack(parts, axis=1) for name, parts in zip(FRAME, frame, strict=True)}
        return self.with_models(models).with_own(**placed)

    def pick(self, rows: Sequence[int]) -> Iterator[Light]:
        """Some of the lights as records. Asking for many at once is far quicker."""
        columns = [_as_fields(column, rows) for column in self.own.values()] if rows else []
        for number, *values in zip(self.model_of[list(rows)].tolist(), *columns, strict=True):
            model = self.models[number]
            changes = zip(self.own, values, strict=True)
            yield model.replace_unchecked(
                {name: v for name, v in changes if v is not None and name in model.FIELDS}
            )


def _as_fields(column: Any, rows: Sequence[int]) -> list[Any]:
    """Values as a record holds them, and None where the model's value stays."""
    if isinstance(column, list):
        return [column[row] for row in rows]
    numbers = column[list(rows)]
    is_tint = numbers.dtype == np.float32
    values = (shortest(numbers) if is_tint else numbers).tolist()
    values = values if numbers.ndim == 1 else list(map(tuple, values))
    for row in np.nonzero(np.isnan(numbers) & is_tint)[0].tolist():
        values[row] = None
    return values
