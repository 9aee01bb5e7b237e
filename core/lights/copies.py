"""Many lights as copies of a few models, which costs far less than a record for each."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..errors import located
from .light import FRAME, Light, carried_frame

TINTS = ("ambient_color", "diffuse_color", "specular_color", "intensity")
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
        return self._records(slice(None)) if self.own else iter(self.model_of_each())

    def __getitem__(self, index: int) -> Light:
        return next(self._records([index]))

    def model_of_each(self) -> list[Light]:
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
        return own or [getattr(model, "attached_to", ()) for model in self.model_of_each()]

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
        """`Light.transformed` with a 3 x 4 matrix for each light. They need names of their own."""
        with np.errstate(all="ignore"):
            frame, is_sound, scale = carried_frame(
                matrices.transpose(1, 2, 0), *(self.vectors(name).T for name in FRAME)
            )
        is_rigid = np.array([model.is_rigid for model in self.models], np.bool_)[self.model_of]
        models = {}
        for index in np.flatnonzero(~(is_sound & is_rigid & (scale == 1))).tolist():
            with located(f'light "{self.own["name"][index]}"'):
                model = self.models[self.model_of[index]]
                models[index] = model.transformed(matrices[index].tolist())
        placed = {name: np.stack(parts, axis=1) for name, parts in zip(FRAME, frame, strict=True)}
        return self.with_models(models).with_own(**placed)

    def _records(self, rows: slice | list[int]) -> Iterator[Light]:
        columns = [_as_fields(column, rows) for column in self.own.values()]
        for number, *values in zip(self.model_of[rows].tolist(), *columns, strict=True):
            model = self.models[number]
            changes = zip(self.own, values, strict=True)
            yield model.replace_unchecked(
                {name: v for name, v in changes if v is not None and name in model.FIELDS}
            )


def _as_fields(column: Any, rows: slice | list[int]) -> list[Any]:
    """Values as a record holds them, and None where the model's value stays."""
    if isinstance(column, list):
        return column[rows] if isinstance(rows, slice) else [column[row] for row in rows]
    numbers = column[rows]
    if numbers.dtype == np.float32:  # the shortest number that stands for it, as it was typed
        distinct, which = np.unique(numbers, return_inverse=True)
        numbers = distinct.astype(str).astype(np.float64)[which].reshape(numbers.shape)
    values = numbers.tolist() if numbers.ndim == 1 else list(map(tuple, numbers.tolist()))
    for row in np.unique(np.nonzero(np.isnan(numbers))[0]).tolist():
        values[row] = None
    return values
