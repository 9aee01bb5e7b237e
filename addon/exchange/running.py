"""Running Blender's own importers and exporters."""

import logging
from pathlib import Path
from typing import Any

import bpy

from ...core.errors import InputError

NOT_WHOLE = "Blender could not write all of it; the disk may be full"


def run(operator: str, path: Path, **options: object) -> None:
    """Options that this version of Blender lacks are left out."""
    known = _option_names(operator)
    options = {name: value for name, value in options.items() if name in known}
    quiet_below = logging.root.manager.disable
    logging.disable(logging.INFO)  # the glTF add-on logs a line for every object
    try:
        result = _find(operator)(filepath=str(path.resolve()), **options)
    except RuntimeError as error:
        lines = [
            line for line in str(error).splitlines() if line and not line.startswith("Location")
        ]
        if lines[-1].startswith("RecursionError"):
            raise InputError("its objects are nested too deeply for Blender") from None
        raise InputError(lines[-1].removeprefix("Error: ")) from None
    finally:
        logging.disable(quiet_below)
    if "FINISHED" not in result:
        raise InputError("Blender could not read or write it")


def _option_names(operator: str) -> set[str]:
    try:
        return set(_find(operator).get_rna_type().properties.keys())
    except KeyError:
        raise InputError(f"this Blender has no operator {operator}") from None


def _find(operator: str) -> Any:
    group, name = operator.split(".")
    return getattr(getattr(bpy.ops, group), name)
