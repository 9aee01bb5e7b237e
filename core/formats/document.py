"""The JSON light document and its schema."""

import json
from typing import Any

from ..collector import collector_paused
from ..errors import InputError, located
from ..files import PathLike, read_text, write_text
from ..lights import LightDocument, Lights
from .limits import LIGHTS

FORMAT = "drm-lights"
VERSION = 1
MOST_MEGABYTES = 256
MOST_BRACKETS = 10_000_000


def read_lights(path: PathLike) -> LightDocument:
    """Read a light document. Raises `InputError` with the file, the place and the cause."""
    with located(path), collector_paused():
        return from_json(parse_json(read_text(path, MOST_MEGABYTES)))


def write_lights(lights: Lights, path: PathLike) -> None:
    """Write a light document with every field."""
    write_text(path, _layout(to_json(lights)) + "\n")


def parse_json(text: str, may_repeat: bool = False) -> Any:
    # Each pair takes two bytes of the file, and a hundred of memory.
    if text.count("[") + text.count("{") > MOST_BRACKETS:
        raise InputError(f"it has more than the limit of {MOST_BRACKETS:,} pairs of brackets")
    try:
        return json.loads(text, object_pairs_hook=None if may_repeat else _without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}, column {error.colno}: {_cause(error)}") from None
    except RecursionError:
        raise InputError("the brackets are nested too deeply") from None
    except InputError:
        raise
    except ValueError:
        raise InputError("a number has thousands of digits") from None


def body_of(content: Any, kind: str, name: str, newest: int) -> dict[str, Any]:
    """The fields of one of our JSON files, after its `format` and `version` are checked."""
    values = {key.lower(): value for key, value in content.items()} if type(content) is dict else {}
    if str(values.pop("format", "")).lower() != name:
        raise InputError(f'not {kind}, which starts {{"format": "{name}", "version": {newest}')
    version = values.pop("version", newest)
    if isinstance(version, int) and version > newest:
        raise InputError(f"version {version} is from a newer DRM Lights; update to open it")
    if version != newest:
        raise InputError(f"version: must be the number {newest}, not {version!r:.80}")
    values.pop("$schema", None)
    return values


def from_json(content: Any) -> LightDocument:
    values = body_of(content, "a light document", FORMAT, VERSION)
    if isinstance(lights := values.get("lights"), list):
        LIGHTS.check(len(lights))
    try:
        document = LightDocument.from_json(values)
    except InputError as error:  # "lights: light 3" says the same twice
        raise InputError(str(error).replace("lights: light ", "light ", 1)) from None
    document.resolved()  # so that a wrong table or variable name shows now, with its file
    return document


def to_json(lights: Lights) -> dict[str, Any]:
    return {"format": FORMAT, "version": VERSION} | LightDocument.of(lights).to_json()


def schema() -> dict[str, Any]:
    """The JSON Schema of the document."""
    body = LightDocument.schema()
    shared: dict[str, Any] = {}
    for light in body["properties"]["lights"]["items"]["oneOf"]:
        for name, field in light["properties"].items():
            if name != "class" and shared.setdefault(name, field) == field:
                light["properties"][name] = {"$ref": f"#/$defs/{name}"}
    head = {
        "$schema": {"type": "string"},
        "format": {"const": FORMAT},
        "version": {"const": VERSION},
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "DRM Lights document",
        **body,
        "properties": head | body["properties"],
        "required": ["format"],
        "$defs": shared,
    }


def _cause(error: json.JSONDecodeError) -> str:
    """The slips that people make by hand, which the parser calls only unexpected."""
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not rest:
        return "the text ends too early" if before else "the file is empty"
    if rest.startswith(("//", "/*", "#")):
        return "JSON allows no comments"
    if rest.startswith("```"):
        return "JSON allows no Markdown fence; delete this line"
    if before.endswith(",") and rest.startswith(("}", "]")):
        return "JSON allows no trailing comma before this bracket"
    return error.msg


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = {}
    for key, value in pairs:
        if key in values:
            owner = dict(pairs).get("name")
            raise InputError(f'"{key}" is given twice' + (f' in "{owner}"' if owner else ""))
        values[key] = value
    return values


def _layout(content: dict[str, Any]) -> str:
    """JSON with a line for each field of a light, so that it reads and compares well."""

    def line(key: str, value: Any) -> str:
        return f'"{key}": {json.dumps(value, ensure_ascii=False)}'

    head = "".join(f"  {line(*item)},\n" for item in content.items() if item[0] != "lights")
    lights = ",".join(
        "\n    {\n" + ",\n".join(f"      {line(*item)}" for item in light.items()) + "\n    }"
        for light in content["lights"]
    )
    return f'{{\n{head}  "lights": [{lights}\n  ]\n}}'
