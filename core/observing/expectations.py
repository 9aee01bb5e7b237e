"""What an eye ought to see, and the file that says so."""

import json
from collections.abc import Iterable
from typing import Annotated, Any

from ..errors import InputError, located
from ..files import PathLike, read_text, write_text
from ..formats.document import body_of, parse_json
from ..lights.fields import Choice, ListOf, Named, Number, Text, Whole
from ..lights.records import Nested, OneOf, Record
from .fields import Maybe, Words
from .paths import PATH_CLASSES, Path
from .states import COLORS
from .viewing import Viewing

FORMAT = "drm-expectations"
VERSION = 1
MOST_MEGABYTES = 16
MOST_EXPECTATIONS = 50_000

CLAIMS = ("each", "colors", "counts", "left_to_right", "minimum_intensity")
_COLOR = Choice("", COLORS)
_COLORS = Words("", _COLOR, "color")


class Expectation(Viewing):
    """Claims about the chosen lamps, which must all hold along the whole of a path."""

    name: Annotated[str, Text("What reports call the expectation")] = ""
    path: Annotated[Path, OneOf("Where the eye is", PATH_CLASSES)] = None  # type: ignore[assignment]
    each: Annotated[
        str | None,
        Maybe("What every lamp shows", Choice("", (*COLORS, "visible", "nothing"))),
    ] = None
    colors: Annotated[
        tuple[str, ...] | None, Maybe("These colors are seen, and no other", _COLORS)
    ] = None
    counts: Annotated[
        dict[str, int] | None,
        Maybe("This many lamps of each color are seen, and no other", Named("", Whole(""))),
    ] = None
    left_to_right: Annotated[
        tuple[str, ...] | None, Maybe("The colors of the lamps that are seen, in order", _COLORS)
    ] = None
    minimum_intensity: Annotated[
        float | None, Maybe("Some lamp is seen, and none of those is dimmer", Number(""))
    ] = None

    def check(self) -> None:
        super().check()
        if self.path is None:
            raise InputError(f'"path" is missing; its class is one of {", ".join(PATH_CLASSES)}')
        if all(getattr(self, claim) is None for claim in CLAIMS):
            raise InputError(f"expects nothing; give one of {', '.join(CLAIMS)}")
        if self.counts:
            with located("counts"):
                counts = {_COLOR.clean(color): count for color, count in self.counts.items()}
                if len(counts) < len(self.counts):
                    raise InputError("a color is given twice")
            self.__dict__["counts"] = counts


class _Expectations(ListOf):
    def clean(self, value: Any) -> tuple[Any, ...]:
        if isinstance(value, list | tuple) and len(value) > MOST_EXPECTATIONS:
            raise InputError(f"{len(value):,} are more than the limit of {MOST_EXPECTATIONS:,}")
        return super().clean(value)


class _File(Record):
    expectations: Annotated[
        tuple[Expectation, ...], _Expectations("", Nested("", Expectation), "expectation")
    ] = ()

    def check(self) -> None:
        if not self.expectations:
            raise InputError('"expectations" must list at least one')


def read_expectations(path: PathLike) -> tuple[Expectation, ...]:
    """Raises `InputError` with the file, the place and the cause."""
    with located(path):
        content = parse_json(read_text(path, MOST_MEGABYTES))
        return _File.from_json(
            body_of(content, "an expectation file", FORMAT, VERSION)
        ).expectations


def write_expectations(expectations: Iterable[Expectation], path: PathLike) -> None:
    """Write one expectation to a line, with every field of its path."""
    items = _File(expectations=tuple(expectations)).expectations
    lines = ",\n".join(f"  {json.dumps(_stated(item), ensure_ascii=False)}" for item in items)
    write_text(
        path, f'{{"format": "{FORMAT}", "version": {VERSION}, "expectations": [\n{lines}\n]}}\n'
    )


def _stated(expectation: Expectation) -> dict[str, Any]:
    values, usual = expectation.to_json(), Viewing().to_json()
    unused = () if values["path"].get("at") is None else ("start", "end")
    values["path"] = {k: v for k, v in values["path"].items() if v is not None and k not in unused}
    names = ("name", "path", *Viewing.FIELDS, *CLAIMS)
    return {name: values[name] for name in names if values[name] != usual.get(name)}
