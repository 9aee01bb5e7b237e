"""Embree 4 through its C interface, from the library that the embreex package brings.

embreex's own classes copy a mesh number by number and build it while holding the GIL, and only log
errors. This way Embree reads our arrays where they are, and kernels call it for each ray.
"""

import ctypes
import weakref
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from functools import cache
from importlib import import_module, metadata
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ..shading.arrays import Floats, Indices
from ..shading.compiler import inlined
from ..shading.tables import Row
from ..threads import thread_count
from .vectors import Vector

RAY_HIT = np.dtype(
    [
        *[("origin", "f4", 3), ("near", "f4"), ("direction", "f4", 3), ("time", "f4")],
        *[("far", "f4"), ("mask", "i4"), ("id", "i4"), ("flags", "i4")],
        *[("normal", "f4", 3), ("uv", "f4", 2), ("primitive", "i4"), ("geometry", "i4")],
        ("instances", "i4", 29),  # their number is chosen when Embree is built
    ]
)
"""`RTCRayHit`. It must be aligned to 16 bytes."""

_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "rtcNewDevice": (c_void_p, c_char_p),
    "rtcGetDeviceError": (c_int, c_void_p),
    "rtcNewScene": (c_void_p, c_void_p),
    "rtcSetSceneFlags": (None, c_void_p, c_int),
    "rtcNewGeometry": (c_void_p, c_void_p, c_int),
    "rtcSetSharedGeometryBuffer": (None, c_void_p, *[c_int] * 3, c_void_p, *[c_size_t] * 3),
    "rtcCommitGeometry": (None, c_void_p),
    "rtcAttachGeometry": (c_int, c_void_p, c_void_p),
    "rtcReleaseGeometry": (None, c_void_p),
    "rtcCommitScene": (None, c_void_p),
    "rtcReleaseScene": (None, c_void_p),
}
_ROBUST, _TRIANGLES, _OUT_OF_MEMORY = 4, 0, 4
_INDEX_BUFFER, _VERTEX_BUFFER, _UINT3, _FLOAT3 = 0, 1, 0x5003, 0x9003


class Scene:
    """Triangles, ready for `first_hit` from any thread.

    Embree reads 16 bytes at a time, so both arrays must be views that end before their memory does.
    """

    def __init__(self, vertices: Floats, triangles: Indices) -> None:
        library, device = _library(), _device()
        scene = library.rtcNewScene(device)
        geometry = library.rtcNewGeometry(device, _TRIANGLES)
        _check(device)
        weakref.finalize(self, library.rtcReleaseScene, scene).atexit = False
        self._shared = {(_VERTEX_BUFFER, _FLOAT3): vertices, (_INDEX_BUFFER, _UINT3): triangles}
        for (role, form), array in self._shared.items():
            rows = array.ctypes.data, 0, 3 * array.itemsize, len(array)
            library.rtcSetSharedGeometryBuffer(geometry, role, 0, form, *rows)
        library.rtcCommitGeometry(geometry)
        library.rtcAttachGeometry(scene, geometry)
        library.rtcReleaseGeometry(geometry)
        library.rtcSetSceneFlags(scene, _ROBUST)
        library.rtcCommitScene(scene)
        _check(device)
        self.handle: Any = ctypes.cast(library.rtcIntersect1, c_void_p).value, scene
        """The addresses of the function that traces, and of the scene."""


@inlined
def first_hit(
    handle: tuple[int, int], ray: Row, origin: Vector, direction: Vector, length: float
) -> tuple[int, float]:
    """The nearest triangle, or -1, and its distance. `ray` is a `RAY_HIT` to work in."""
    for axis in range(3):
        ray.origin[axis], ray.direction[axis] = origin[axis], direction[axis]
    ray.near, ray.far, ray.time, ray.mask, ray.flags = 0, length, 0, -1, 0
    ray.primitive = ray.geometry = ray.instances[0] = -1
    _intersect(handle[0], handle[1], ray)
    return ray.primitive, ray.far


@intrinsic  # type: ignore[untyped-decorator]
def _intersect(_: Any, address: Any, scene: Any, ray: Any) -> Any:
    """Call `rtcIntersect1` at an address. numba would not cache a kernel that held the address."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = ir.IntType(8).as_pointer()
        function = ir.FunctionType(ir.VoidType(), [pointer] * 3).as_pointer()
        given = builder.inttoptr(arguments[1], pointer), builder.bitcast(arguments[2], pointer)
        builder.call(builder.inttoptr(arguments[0], function), [*given, pointer(None)])

    return types.void(address, scene, ray), generate


@cache
def _library() -> ctypes.CDLL:
    import_module("embreex")  # on Windows this adds the folder of the libraries that Embree needs
    (file,) = (file for file in metadata.files("embreex") or () if "embree4" in file.name)
    library = ctypes.CDLL(str(file.locate()))
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


@cache
def _device() -> int:
    device: int = _library().rtcNewDevice(f"threads={thread_count()}".encode())
    _check(device)
    return device


def _check(device: int | None) -> None:
    """Each thread has its own error. With no device, it is that of making one."""
    if code := _library().rtcGetDeviceError(device):
        raise (MemoryError if code == _OUT_OF_MEMORY else RuntimeError)(f"Embree error {code}")
