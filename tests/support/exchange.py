"""Reading exported files with other eyes than the product's, and comparing lights."""

import json
import os
import struct
import subprocess
from pathlib import Path

import numpy as np

from drm_lights import Rig, illuminate

from .tools import missing, require_tool

NODE_MODULES = Path.home() / ".cache" / "drm-lights" / "node" / "node_modules"


def gltf_errors(path):
    if not (NODE_MODULES / "gltf-validator").is_dir():
        missing(f"gltf-validator is not installed in {NODE_MODULES}")
    report = subprocess.check_output(
        [require_tool("node"), Path(__file__).with_name("validate_gltf.js"), path],
        env=os.environ | {"NODE_PATH": str(NODE_MODULES)},
    )
    return [issue for issue in json.loads(report)["messages"] if issue["severity"] == 0]


class Gltf:
    def __init__(self, path):
        self.path, data = path, path.read_bytes()
        if path.suffix == ".glb":
            (length,) = struct.unpack_from("<I", data, 12)
            self.json, self.buffer = json.loads(data[20 : 20 + length]), data[28 + length :]
        else:
            self.json = json.loads(data)
            self.buffer = path.with_suffix(".bin").read_bytes() if "buffers" in self.json else b""
        self.primitives = [p for mesh in self.json.get("meshes", ()) for p in mesh["primitives"]]
        self.lights = self.json.get("extensions", {}).get("KHR_lights_punctual", {}).get("lights")

    def node(self, name):
        return next(node for node in self.json["nodes"] if node["name"] == name)

    def values(self, primitive, name):
        accessor = self.json["accessors"][primitive["attributes"][name]]
        view = self.json["bufferViews"][accessor["bufferView"]]
        dtype = {5121: np.uint8, 5123: np.uint16, 5126: np.float32}[accessor["componentType"]]
        count, width = accessor["count"], int(accessor["type"][-1])
        values = np.frombuffer(self.buffer, dtype, count * width, view.get("byteOffset", 0))
        return values.reshape(count, width) / (1 if dtype is np.float32 else np.iinfo(dtype).max)

    def save(self):
        self.path.write_text(json.dumps(self.json))


def assert_same_probe(before, after, times=(0.0, 0.7), within=()):
    rng = np.random.default_rng(0)
    points, normals = rng.uniform(-30, 30, (400, 3)), rng.normal(size=(400, 3))
    for time in times:
        ours, theirs = (
            illuminate(Rig(lights, time), points, normals, eye=(1, 2, 30), within=within)
            for lights in (before, after)
        )
        assert any(values.any() for values in ours.values())
        for name in ours:
            np.testing.assert_allclose(theirs[name], ours[name], rtol=2e-3, atol=2e-4)
