"""Makes the manual's screenshots again: `python tools/screenshots.py [PICTURE ...]`.

It runs the window tests that take them, and crops them into docs/images with ImageMagick.
"""

import argparse
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
SCREENSHOTS, IMAGES = PROJECT / "output" / "screenshots", PROJECT / "docs" / "images"
MOST_BYTES = 250_000

TUTORIAL = "test_tutorial.py"
VIEWPORT, STEP = "1142x716+11+55", "1142x652+11+55"

# Each picture's test, its crop of the 1400 by 900 window, and its screenshots, two to a row.
PICTURES = {
    "authoring": (TUTORIAL, VIEWPORT, ["tutorial_authoring"]),
    "tutorial-spot": (TUTORIAL, STEP, ["tutorial_spot"]),
    "tutorial-cone": (TUTORIAL, STEP, ["tutorial_cone"]),
    "tutorial-baked": (TUTORIAL, STEP, ["tutorial_baked"]),
    "preview": (
        "test_panels.py::test_preview_bake_cancel_undo_and_reenabling",
        "1125x700+3+82",
        ["preview_false_color"],
    ),
    "viewport-shapes": (
        "test_viewport.py::test_every_class_draws",
        "440x290+435+310",
        ["shape_spot", "shape_cone", "shape_band", "shape_blend"],
    ),
    "viewport-dragging": (
        "test_viewport.py::test_handles_drag_snap_and_undo",
        "480x290+440+225",
        ["handle_dragging"],
    ),
    "view": (
        "test_view.py::test_the_viewport_shows_light_points_as_its_eye_sees_them",
        "1150x725+3+82",
        ["view"],
    ),
    "observe-panel": ("test_observer.py", "252x560+874+84", ["observer"]),
}


def screenshots(name: str) -> list[Path]:
    return [SCREENSHOTS / f"{shot}.png" for shot in PICTURES[name][2]]


def crop(name: str) -> None:
    """In full color if that is small enough, and else with a palette."""
    shots, picture = screenshots(name), IMAGES / f"{name}.png"
    tiles: list[str | Path] = []
    for row in range(0, len(shots), 2):
        tiles += ["(", *shots[row : row + 2], "-crop", PICTURES[name][1], "+repage", "+append", ")"]
    for palette in ([], ["-dither", "FloydSteinberg", "-colors", "256"]):
        options = ["-append", *palette, "-strip", "-quality", "95"]
        subprocess.run(["convert", *tiles, *options, picture], check=True)
        if picture.stat().st_size < MOST_BYTES:
            print(f"{picture.relative_to(PROJECT)}: {picture.stat().st_size // 1000} kB")
            return
    sys.exit(f"{picture} is too large; choose a smaller crop")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", nargs="*", help=f"of {', '.join(PICTURES)}; all by default")
    names = parser.parse_args().pictures or list(PICTURES)
    if unknown := set(names) - set(PICTURES):
        parser.error(f"no such picture: {', '.join(sorted(unknown))}")
    shots = [shot for name in names for shot in screenshots(name)]
    for shot in shots:
        shot.unlink(missing_ok=True)
    tests = sorted({f"tests/ui/{PICTURES[name][0]}" for name in names})
    run = subprocess.run([sys.executable, "-m", "pytest", "-qrs", *tests], cwd=PROJECT, check=False)
    if run.returncode or not all(shot.exists() for shot in shots):
        sys.exit("A window test failed or was skipped, so no picture was changed")
    for name in names:
        crop(name)


if __name__ == "__main__":
    main()
