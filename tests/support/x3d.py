"""Counting what an X3D file places, on plain XML and without the product's reader."""

import gzip
import shlex
import subprocess
from collections import Counter
from xml.etree import ElementTree

from .tools import require_tool

_NO_MESH = {"Text", "Text3D", "Teapot"}
_NOT_PLACING = {"KambiNavigationInfo", "ProtoDeclare", "Script"}


def placed_in(path):
    """How many lights and meshes. Castle Game Engine turns the other encodings into XML."""
    data = path.read_bytes()
    data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    if not data.lstrip().startswith(b"<"):
        command = [require_tool("tovrmlx3d"), path, "--encoding=xml"]
        data = subprocess.run(command, capture_output=True, check=True).stdout
    scene = ElementTree.fromstring(data).find("Scene")
    definitions, used = {}, {}
    for tag in scene.iter():
        if "USE" in tag.attrib:
            used[tag] = definitions[tag.get("USE")]
        elif "DEF" in tag.attrib:
            definitions[tag.get("DEF")] = tag
    bodies = {tag.get("name"): tag.find("ProtoBody")[0] for tag in scene.iter("ProtoDeclare")}

    def count(tag):
        tag = used.get(tag, tag)
        children = [child for child in tag if not child.tag.startswith("Metadata")]
        if tag.tag.endswith("Light"):
            return Counter(lights=1)
        if tag.tag == "Shape":
            kinds = {used.get(child, child).tag for child in children} - {"Appearance"}
            return Counter(meshes=len(kinds - _NO_MESH))
        if tag.tag == "Inline":
            files = (path.parent / name for name in shlex.split(tag.get("url")))
            return next((placed_in(file) for file in files if file.is_file()), Counter())
        if tag.tag == "ProtoInstance":
            children = [bodies[tag.get("name")]]
        elif tag.tag in ("Switch", "LOD"):
            choice = int(tag.get("whichChoice", -1)) if tag.tag == "Switch" else 0
            children = children[choice : choice + 1]
        return sum((count(c) for c in children if c.tag not in _NOT_PLACING), Counter())

    return count(scene)
