"""From light to a file: spots on a picture, the tone curve, and PNG."""

import struct
import zlib

import numpy as np
from numpy.typing import NDArray

from ..files import PathLike, replacing
from ..formats.srgb import to_srgb_bytes
from ..shading.compiler import kernel
from .glare import EXTENT, Glare, profile
from .stage import Floats

Pixels = NDArray[np.uint8]
"""sRGB, with the top row first."""

ROWS_AT_A_TIME = 256
"""Bounds the memory for work on a large picture. The dither repeats within it."""

_SHOULDER = 0.6  # light up to here is shown as it is
_DITHER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]], np.float32)


def develop(surfaces: Floats, glare: Glare) -> Pixels:
    """The picture of spots over surfaces, which are linear light with the bottom row first."""
    pixels = np.empty(surfaces.shape, np.uint8)
    for first in range(0, len(surfaces), ROWS_AT_A_TIME):
        rows = slice(first, first + ROWS_AT_A_TIME)
        pixels[rows] = _developed(surfaces[rows], glare._replace(y=glare.y - first))
    return pixels[::-1]


def _developed(surfaces: Floats, glare: Glare) -> Pixels:
    light = surfaces.copy()
    peaks = _peaks(light)
    over = peaks > _SHOULDER
    room, excess = 1 - _SHOULDER, peaks[over] - _SHOULDER
    light[over] *= ((_SHOULDER + room * excess / (room + excess)) / peaks[over])[:, None]
    # Another dtype would have the kernel compiled once more.
    x, y, radii = (column.astype(np.float32) for column in (glare.x, glare.y, glare.radii))
    _add_spots(light, x, y, radii, glare.glows, glare.colors, profile(), EXTENT)
    # Clipping each channel alone would turn amber yellow, and a red light among whites pink.
    light /= np.maximum(_peaks(light), 1)[..., None]
    return to_srgb_bytes(_dithered(light))


def write_png(pixels: Pixels, path: PathLike) -> None:
    height, width, _ = pixels.shape
    rows = np.zeros((height, 1 + 3 * width), np.uint8)  # each starts with its filter: none
    rows[:, 1:] = pixels.reshape(height, -1)
    chunks = (
        b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0),
        b"sRGB\0",
        b"IDAT" + zlib.compress(rows.data),
        b"IEND",
    )
    with replacing(path) as temporary, temporary.open("wb") as file:
        file.write(b"\x89PNG\r\n\x1a\n")
        for chunk in chunks:
            file.write(struct.pack(">I", len(chunk) - 4) + chunk)
            file.write(struct.pack(">I", zlib.crc32(chunk)))


def _peaks(light: Floats) -> Floats:
    return np.asarray(np.maximum(np.maximum(light[..., 0], light[..., 1]), light[..., 2]))


def _dithered(light: Floats) -> Floats:
    """Without this a dark sky shows bands. A step in sRGB is about 1/255 of the square root."""
    height, width, _ = light.shape
    offsets = ((_DITHER + 0.5) / 16 - 0.5) / 255
    return np.square(np.sqrt(light) + offsets[np.arange(height) % 4][:, np.arange(width) % 4, None])


@kernel
def _add_spots(
    light: Floats,
    x: Floats,
    y: Floats,
    radii: Floats,
    glows: Floats,
    colors: Floats,
    shape: Floats,
    extent: float,
) -> None:
    height, width, _ = light.shape
    last = len(shape) - 1
    for spot in range(len(x)):
        reach = radii[spot] * extent
        for row in range(max(int(y[spot] - reach), 0), min(int(y[spot] + reach) + 1, height)):
            for column in range(max(int(x[spot] - reach), 0), min(int(x[spot] + reach) + 1, width)):
                dx, dy = column + 0.5 - x[spot], row + 0.5 - y[spot]
                step = int(np.sqrt(dx * dx + dy * dy) * (last / reach) + 0.5)
                if step < last:
                    weight = shape[step, 0] + glows[spot] * shape[step, 1]
                    for channel in range(3):
                        light[row, column, channel] += weight * colors[spot, channel]
