"""`drm-lights bake`"""

import argparse
from pathlib import Path

from ..core.baking.options import SWITCHES, BakeOptions
from .arguments import (
    add_fields,
    add_output,
    add_unlit,
    add_variables,
    as_wrong_usage,
    count,
    given_fields,
    number,
)
from .batch import plan
from .batch.ledger import Ledger
from .batch.running import Batch
from .batch.tasks import Settings, Task
from .blender import load_lights


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scenes", type=Path, nargs="+", metavar="SCENE", help="a file, a folder or a pattern"
    )
    add_output(
        parser, "the file to write, in the format of its extension, or a folder", in_place=True
    )
    parser.add_argument(
        "--lights", type=Path, metavar="FILE", help="lights to add to each scene's own"
    )
    add_variables(parser)
    parser.add_argument(
        "--time", type=number, metavar="T", help="the time to bake, in seconds; frame 1 is time 0"
    )
    add_unlit(parser)
    add_fields(parser, BakeOptions, skip=set(SWITCHES.values()))

    batch = parser.add_argument_group("batches")
    batch.add_argument(
        "--format",
        type=lambda text: text.lower().removeprefix("."),
        choices=[suffix[1:] for suffix in plan.WRITTEN_SUFFIXES],
        metavar="EXTENSION",
        help="for the files in a folder: %(choices)s (default: each input's own, or else blend)",
    )
    batch.add_argument("--report", type=Path, metavar="FILE.json", help="write what was done")
    batch.add_argument("--resume", action="store_true", help="skip outputs that are up to date")
    batch.add_argument(
        "--timeout", type=count, metavar="SECONDS", help="fail a file that takes longer"
    )
    where = batch.add_mutually_exclusive_group()
    where.add_argument(
        "-j", "--jobs", type=count, metavar="N", help="files to bake at once (default: by cores)"
    )
    where.add_argument("--scheduler", metavar="ADDRESS", help="bake on this Dask cluster")


def run(arguments: argparse.Namespace) -> int:
    options, output = _options(arguments), arguments.output
    scenes = plan.find_scenes(arguments.scenes, output, arguments.lights)
    into_folder = _is_folder(arguments, len(scenes))
    if into_folder:
        ledger: Ledger | None = (earlier := Ledger(output))
        suffix = arguments.format and f".{arguments.format}"
        tasks = plan.tasks_into_folder(scenes, output, suffix, earlier.sources())
    else:
        ledger = Ledger(output.parent) if arguments.resume else None
        tasks = [Task(scene, output) for scene in scenes]
    if clash := plan.clash(tasks, arguments.lights, arguments.report, arguments.in_place):
        arguments.usage_error(clash)
    settings = Settings(
        options,
        lights=arguments.lights and load_lights(arguments.lights),
        embed_lights=not into_folder,
        variables=dict(arguments.variables),
        time=arguments.time,
        unlit=arguments.unlit,
    )
    batch = Batch(
        tasks,
        settings,
        ledger,
        into_folder,
        resume=arguments.resume,
        jobs=arguments.jobs,
        timeout=arguments.timeout,
        scheduler=arguments.scheduler,
        lights_file=arguments.lights,
        report_file=arguments.report,
    )
    return 0 if batch.run() else 1


def _options(arguments: argparse.Namespace) -> BakeOptions:
    given = given_fields(arguments, BakeOptions)
    if "frame" in given and arguments.time is not None:
        arguments.usage_error("give either --frame or --time")
    with as_wrong_usage(arguments):
        return BakeOptions(**given, use_eye="eye" in given, use_frame="frame" in given)


def _is_folder(arguments: argparse.Namespace, scenes: int) -> bool:
    """Whether OUT names a folder. If it names a file, that must be able to hold the bake."""
    output, refuse = arguments.output, arguments.usage_error
    suffix = plan.format_suffix(output)
    if output.is_dir() or not (output.is_file() or suffix or (output.suffix and scenes == 1)):
        return True
    if scenes > 1:
        refuse(f"{scenes:,} scenes need a folder, but {output} names a file; see --format")
    if suffix not in plan.WRITTEN_SUFFIXES:
        refuse(
            f"{output}: cannot write a bake in this format; use one of "
            + " ".join(plan.WRITTEN_SUFFIXES)
        )
    if arguments.format and f".{arguments.format}" != suffix:
        refuse(f"--format {arguments.format} contradicts the name {output}")
    return False
