"""Lights as the flat arrays that kernels read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..lights import BEHAVIOR_CLASSES, LIGHT_CLASSES, Infinite, Light, LightPoint, Omni, Positional
from ..lights.colors import Indexable
from ..lights.copies import TINTS, Copies
from ..lights.fields import Choice, Field, Flag, Number, Vector
from ..lights.light import FRAME
from ..lights.records import Nested, Record

Table = NDArray[Any]
"""A structured array."""

Row = Any
"""One record of a table, whose columns compiled code reads as attributes."""

_PER_LAMP = (*FRAME, "string")
_SAME_ALL_ROUND = (Infinite, Positional, Omni)  # their equations are given only the distance


def _fields(record: type[Record]) -> Iterator[tuple[str, Field]]:
    for name, kind in record.FIELDS.items():
        if not (issubclass(record, Light) and name in _PER_LAMP):
            yield name, kind.inline if isinstance(kind, Indexable) else kind


def _columns(records: Iterable[type[Record]], real: str, prefix: str = "") -> dict[str, Any]:
    """A column for each numeric field. A nested one is named like `lobe_vertical_width`."""
    columns: dict[str, Any] = {}
    for name, kind in chain.from_iterable(map(_fields, records)):
        if isinstance(kind, Nested):
            columns |= {f"has_{name}": "?"} | _columns([kind.record], real, f"{name}_")
        elif isinstance(kind, Number):
            columns[prefix + name] = (real, 3) if isinstance(kind, Vector) else real
        elif isinstance(kind, Flag | Choice):
            columns[prefix + name] = "?" if isinstance(kind, Flag) else "i1"
    return columns


def layout(**columns: Any) -> np.dtype[Any]:
    return np.dtype(list(columns.items()), align=True)


LIGHT = layout(
    class_number="i4",
    first_behavior="i4",
    behavior_count="i4",
    reach="f8",
    cone_cosine="f8",
    cone_sine="f8",
    is_point="?",
    is_parallel="?",
    is_aimed="?",
    **_columns(LIGHT_CLASSES.values(), "f4"),
)
BEHAVIOR = layout(class_number="i4", **_columns(BEHAVIOR_CLASSES.values(), "f8"))
LAMP = layout(location=("f8", 3), forward=("f4", 3), up=("f4", 3), light="i4", on="?")
MOUNT = layout(axis=("f8", 3), phase="f8", place_in_string="i8")


class Tables(NamedTuple):
    lights: Table
    behaviors: Table
    lamps: Table
    """One row for a single light, and one for each lamp of a string, in the lights' order."""
    mounts: Table
    """What only behaviors need to know of each lamp."""
    first_lamps: NDArray[np.int64]
    """Light i has the lamps from `first_lamps[i]` up to `first_lamps[i + 1]`."""


def class_number(record: type[Record]) -> int:
    return list(LIGHT_CLASSES if issubclass(record, Light) else BEHAVIOR_CLASSES).index(
        record.CLASS
    )


def pack(lights: Copies) -> Tables:
    """The tables of resolved lights, before any behavior has moved or switched them."""
    table = _model_table(lights.models).take(lights.model_of)
    for name in lights.own.keys() & TINTS:
        np.copyto(table[name], lights.own[name], where=~np.isnan(lights.own[name]))
    behaviors = _table([b for model in lights.models for b in model.behaviors], BEHAVIOR)
    lamps, mounts, first_lamps = _lamps(lights)
    lamps["on"] = table["active_light_value"][lamps["light"]]
    return Tables(table, behaviors, lamps, mounts, first_lamps)


def _model_table(lights: Sequence[Light]) -> Table:
    table = _table(lights, LIGHT)
    table["behavior_count"] = [len(light.behaviors) for light in lights]
    table["first_behavior"] = np.cumsum(table["behavior_count"]) - table["behavior_count"]
    table["reach"] = [light.reach for light in lights]
    half_angles = np.radians([light.half_angle for light in lights])
    table["cone_cosine"], table["cone_sine"] = np.cos(half_angles), np.sin(half_angles)
    for column, family in (("is_point", LightPoint), ("is_parallel", Infinite)):
        members = np.array([issubclass(member, family) for member in LIGHT_CLASSES.values()])
        table[column] = members[table["class_number"]]
    table["is_aimed"] = [type(light) not in _SAME_ALL_ROUND for light in lights]
    return table


def _table(records: Sequence[Record], dtype: np.dtype[Any]) -> Table:
    table = np.zeros(len(records), dtype)
    by_class: Mapping[type[Record], list[int]] = defaultdict(list)
    for row, record in enumerate(records):
        by_class[type(record)].append(row)
    for record_class, rows in by_class.items():
        table["class_number"][rows] = class_number(record_class)
        _fill(table, np.array(rows), record_class, [records[row] for row in rows])
    return table


def _fill(
    table: Table, rows: NDArray[Any], record: type[Record], records: list[Record], prefix: str = ""
) -> None:
    """`records` holds one record for each row, or a single one for all."""
    for name, kind in _fields(record):
        if not isinstance(kind, Nested | Number | Flag | Choice):
            continue
        values = list(map(attrgetter(name), records))
        if values.count(values[0]) == len(values):
            del values[1:]
        if isinstance(kind, Nested):
            present = rows[np.broadcast_to([value is not None for value in values], len(rows))]
            table[f"has_{name}"][present] = True
            if len(present):
                _fill(table, present, kind.record, list(filter(None, values)), f"{name}_")
        elif isinstance(kind, Choice):
            table[prefix + name][rows] = [kind.options.index(value) for value in values]
        else:
            table[prefix + name][rows] = _triples(values) if isinstance(kind, Vector) else values


def _triples(values: list[Any]) -> NDArray[np.float64]:
    return np.fromiter(chain.from_iterable(values), np.float64, 3 * len(values)).reshape(-1, 3)


def _lamps(lights: Copies) -> tuple[Table, Table, NDArray[np.int64]]:
    models, model_of = lights.models, lights.model_of
    counts = np.array([model.lamp_count for model in models], np.int64)[model_of]
    first_lamps = np.concatenate([[0], np.cumsum(counts)])
    owners = np.repeat(np.arange(len(lights)), counts)
    locations, forward, axes = (lights.vectors(name).take(owners, 0) for name in FRAME)
    lamps, mounts = np.zeros(len(owners), LAMP), np.zeros(len(owners), MOUNT)
    has_string = np.array([model.string is not None for model in models], np.bool_)
    for index in np.flatnonzero(has_string[model_of]):
        rows, light = slice(first_lamps[index], first_lamps[index + 1]), models[model_of[index]]
        locations[rows], forward[rows], axes[rows], mounts["phase"][rows] = light.lamps()
    forward = _normalized(forward)
    lamps["location"], lamps["forward"], lamps["light"] = locations, forward, owners
    lamps["up"] = _normalized(axes - forward * np.einsum("ij,ij->i", axes, forward)[:, None])
    mounts["axis"] = _normalized(axes)
    mounts["place_in_string"] = np.arange(len(owners)) - first_lamps[owners]
    return lamps, mounts, first_lamps


def _normalized(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None])
