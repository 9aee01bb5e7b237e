"""Terrain tiles under one light document: a batch beside one command for each tile."""

import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import scenes
from timing import machine, seconds

from drm_lights import write_lights

TILES_A_SIDE = 10
TILE_SIZE = 200
VERTICES_A_SIDE = 100


def write_tiles(folder: Path) -> list[Path]:
    write_lights(scenes.town(side=2).lights, folder / "lights.json")
    scenes.new_file()
    terrain = scenes.add_terrain(TILE_SIZE, VERTICES_A_SIDE)
    (folder / "tiles").mkdir()
    for column in range(TILES_A_SIDE):
        for row in range(TILES_A_SIDE):
            terrain.location.xy = [(n - (TILES_A_SIDE - 1) / 2) * TILE_SIZE for n in (column, row)]
            path = folder / "tiles" / f"{column}_{row}.blend"
            bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    return sorted((folder / "tiles").iterdir())


def bake(folder: Path, *arguments: object, runs: int = 1) -> float:
    command = [sys.executable, "-m", "drm_lights", "bake", "--lights", "lights.json"]
    command += map(str, arguments)
    return seconds(
        lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True), runs
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tiles = write_tiles(folder)
        one = bake(folder, tiles[0], "-o", "one.blend", runs=3)
        rows = {
            "One command for each tile (one tile's time, multiplied)": one * len(tiles),
            "Batch, `--jobs 1`": bake(folder, "tiles", "-o", "out", "--jobs", 1),
            "Batch, default jobs": bake(folder, "tiles", "-o", "out"),
            "`--resume` with nothing to do": bake(folder, "tiles", "-o", "out", "--resume"),
        }
    print(f"\n{machine()}; {len(tiles)} tiles of {VERTICES_A_SIDE**2:,} vertices, 2,000 lights\n")
    print("| | All tiles | Each tile |\n|---|---|---|")
    for row, total in rows.items():
        print(f"| {row} | {total:.1f} s | {1000 * total / len(tiles):.0f} ms |")
