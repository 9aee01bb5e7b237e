"""Reading pictures, with Blender as the decoder."""

import bpy
import numpy as np


def read_picture(path):
    """RGB as stored, from 0 to 1, with the bottom row first."""
    image = bpy.data.images.load(str(path))
    pixels = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(pixels)
    width, height = image.size
    bpy.data.images.remove(image)
    return pixels.reshape(height, width, 4)[..., :3]


def brightest(pixels):
    """The x and y of the middle of the brightest pixel."""
    row, column = np.unravel_index(pixels.sum(axis=2).argmax(), pixels.shape[:2])
    return column + 0.5, row + 0.5
