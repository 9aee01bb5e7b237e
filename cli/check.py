"""`drm-lights check`"""

import argparse
from pathlib import Path

from ..core.errors import InputError
from ..core.wording import counted
from .blender import load_lights
from .console import log, warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", type=Path, nargs="+", metavar="FILE", help="a light document or a scene"
    )


def run(arguments: argparse.Namespace) -> int:
    status = 0
    for path in arguments.files:
        try:
            document = load_lights(path)
        except InputError as error:
            log.error("error: %s", error)
            status = 1
        else:
            warn(path, document.warnings())
            print(f"{path}: valid, {counted(len(document), 'light')}")
    return status
