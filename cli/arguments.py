"""Arguments that several commands share, and arguments for the fields of a record."""

import argparse
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.lights.fields import LARGEST, Choice, Field, Flag, Number, Vector, Whole
from ..core.lights.records import Record

_ANY_NUMBER = Number("", -LARGEST)


def number(text: str) -> float:
    """A finite number."""
    return float(_checked(_ANY_NUMBER, float)(text))


def count(text: str) -> int:
    return int(_checked(Whole("", 1), float)(text))


POINT: dict[str, Any] = {"type": number, "nargs": 3, "metavar": ("X", "Y", "Z")}


@contextmanager
def as_wrong_usage(arguments: argparse.Namespace) -> Iterator[None]:
    """An `InputError` in the block is the fault of the arguments, not of a file."""
    try:
        yield
    except InputError as error:
        arguments.usage_error(str(error))


def add_variables(parser: argparse.ArgumentParser) -> None:
    """`--set`, which gives `arguments.variables` as a list of pairs."""
    parser.add_argument(
        "--set",
        dest="variables",
        type=_assignment,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="set a variable that control links read; may be repeated",
    )


def add_unlit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--unlit", action="store_true", help="in glTF, have viewers show baked colors as they are"
    )


def add_output(parser: argparse.ArgumentParser, description: str, in_place: bool = False) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help=description)
    if in_place:
        parser.add_argument(
            "--in-place", action="store_true", help="allow the output to replace an input"
        )


def protect_inputs(arguments: argparse.Namespace, output: Path, *inputs: Path | None) -> None:
    for source in inputs:
        same = source and source.exists() and output.exists() and output.samefile(source)
        if same and not getattr(arguments, "in_place", False):
            hint = "; add --in-place to replace it" if hasattr(arguments, "in_place") else ""
            arguments.usage_error(f"{output} is also an input{hint}")


def add_fields(
    parser: argparse.ArgumentParser, record: type[Record], skip: Container[str] = ()
) -> None:
    """An option for each field. `given_fields` collects those that the user gave."""
    groups: dict[str, Any] = {"": parser}
    for name, field in record.FIELDS.items():
        if name not in skip:
            if field.section not in groups:
                groups[field.section] = parser.add_argument_group(field.section.lower())
            description = field.description[0].lower() + field.description[1:].replace("%", "%%")
            if (default := record.DEFAULTS[name]) and not isinstance(field, Flag | Vector):
                shown = default.lower() if isinstance(field, Choice) else default
                description += f" (default: {shown})"
            flag = "--" + name.replace("_", "-")
            groups[field.section].add_argument(flag, help=description, **_syntax(field, default))


def given_fields(arguments: argparse.Namespace, record: type[Record]) -> dict[str, Any]:
    return {
        name: value
        for name in record.FIELDS
        if (value := getattr(arguments, name, None)) is not None
    }


def _syntax(field: Field, default: Any) -> dict[str, Any]:
    if isinstance(field, Flag):
        return {
            "action": argparse.BooleanOptionalAction if default else "store_true",
            "default": None,
        }
    if isinstance(field, Choice):
        return {"type": str.lower, "choices": [option.lower() for option in field.options]}
    if isinstance(field, Vector):
        return POINT
    if isinstance(field, Number):
        return {
            "type": _checked(field, float),
            "metavar": field.unit.upper().replace(" ", "_") or "N",
        }
    return {"type": _checked(field, str), "metavar": "TEXT"}


def _checked(field: Field, parse: Callable[[str], Any]) -> Callable[[str], Any]:
    def convert(text: str) -> Any:
        try:
            return field.clean(parse(text))
        except ValueError:
            raise argparse.ArgumentTypeError(str(field.refuse(text))) from None

    return convert


def _assignment(text: str) -> tuple[str, float]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"must be like time_of_day=21, not {text!r}")
    value = {"true": "1", "false": "0"}.get(value.strip().lower(), value)
    return name.strip(), number(value)
