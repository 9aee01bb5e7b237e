"""OpenFlight files put together from the specification, and what OpenSceneGraph makes of one."""

import os
import re
import struct
import subprocess
from types import SimpleNamespace

import numpy as np

from support.tools import require_tool


def record(opcode, size, *fields):
    """Each field is an offset, a `struct` format and its values."""
    data = bytearray(size)
    struct.pack_into(">HH", data, 0, opcode, size)
    for offset, form, *values in fields:
        struct.pack_into(">" + form, data, offset, *values)
    return bytes(data)


def under(node, *children):
    return node + record(10, 4) + b"".join(children) + record(11, 4)


def group(name, *children, after=b""):
    return under(record(2, 44, (4, "8s", name.encode())) + after, *children)


def shift(x, y=0, z=0):
    return record(49, 68, (4, "16f", 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1))


def vertex(position, color=0xFFFFFF, normal=(0, 0, 1)):
    return record(69, 56, (6, "H", 0x1000), (8, "3d3fI", *position, *normal, color))


def listing(*rows, opcode=72):
    return record(opcode, 4 + 4 * len(rows), (4, f"{len(rows)}I", *(8 + 56 * row for row in rows)))


def face(*rows, fields=()):
    plain = (26, "3h", -1, -1, -1), (44, "I", 0x10000000), (56, "I", 0xFFFFFFFF)
    return under(record(5, 80, *plain, *fields), listing(*rows))


def light_point(*rows, fields=(), after=b""):
    return under(
        record(111, 156, (4, "8s", b"lamp"), (24, "2f", 1, 1), *fields) + after, listing(*rows)
    )


def definition(number, *children):
    return under(record(62, 8, (6, "h", number)), *children)


def instance(number):
    return record(61, 8, (6, "h", number))


def external(name, own_palettes=0xFFFFFFFF):
    return record(63, 216, (4, "200s", name.encode()), (208, "I", own_palettes))


SQUARE = [vertex(corner) for corner in ((0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0))]


def database(path, *nodes, vertices=SQUARE, palettes=b"", units=0, revision=1640):
    header = record(1, 324, (4, "8si", b"db", revision), (62, "b", units))
    pool = record(67, 8, (4, "i", 8 + 56 * len(vertices))) + b"".join(vertices)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(under(header + palettes + pool, *nodes))
    return path


def patch(path, opcode, offset, form, *values, only=slice(None)):
    """Edit a field of the records with an opcode, as another program would."""
    data, position, found = bytearray(path.read_bytes()), 0, []
    while position < len(data):
        kind, size = struct.unpack_from(">HH", data, position)
        found += [position] * (kind == opcode)
        position += size
    assert found
    for position in found[only]:
        struct.pack_into(">" + form, data, position + offset, *values)
    path.write_bytes(data)


def osgconv(path, suffix=".osgt"):
    output = path.with_name(f"osg{suffix}")
    command = [require_tool("osgconv"), path, output]
    environment = os.environ | {"OSG_OPTIMIZER": "OFF"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert "Unknown" not in result.stdout + result.stderr
    return output


def numbers(text, name, default=None):
    found = re.search(rf"\b{name} (?:TRUE )?([-\d. e+]+)", text)
    return np.array(found[1].split(), float) if found else default


def osg_lamps(path):
    """The light points in OpenSceneGraph's dump."""
    lamps = []
    for text in osgconv(path).read_text().split("LightPoint {")[1:]:
        text = text.partition("MinPixelSize")[0]
        _, intensity, radius = numbers(text, "Attributes")
        pulses = re.search(r"PulseData \d+ {([^}]*)}", text)
        angles = (
            numbers(text, n, [0])[0] for n in ("HorizLobeAngle", "VertLobeAngle", "LobeRollAngle")
        )
        lamps.append(
            SimpleNamespace(
                position=numbers(text, "Position"),
                color=numbers(text, "Color")[:3],
                intensity=intensity,
                radius=radius,
                direction=numbers(text, "Direction"),
                angles=np.fromiter(angles, float),
                phase=numbers(text, "PhaseShift", [0])[0],
                pulses=pulses and np.array(pulses[1].split(), float).reshape(-1, 5),
            )
        )
    return lamps


def is_in_sector(lamp, eye):
    """The test of osgSim::DirectionalSector, in its 32-bit cosines."""
    if lamp.direction is None:
        return True
    (x, y, z), (width, height, roll) = lamp.direction, lamp.angles
    across, ahead, up = eye - lamp.position

    def turned(first, second, angle):
        return first * np.cos(angle) + second * np.sin(angle), second * np.cos(
            angle
        ) - first * np.sin(angle)

    ahead, across = turned(ahead, across, np.arctan2(x, y))
    ahead, up = turned(ahead, up, np.arctan2(z, np.hypot(x, y)))
    up, across = turned(up, across, roll)
    cosines = np.float32([ahead / np.hypot(ahead, up), abs(ahead) / np.hypot(ahead, across)])
    return bool((cosines >= np.cos(np.float32([height, width]) / 2)).all())


def is_lit(lamp, time):
    """The test of osgSim::BlinkSequence."""
    if lamp.pulses is None:
        return True
    ends = np.cumsum(lamp.pulses[:, 0])
    return bool(lamp.pulses[np.searchsorted(ends, (time - lamp.phase) % ends[-1], "right"), 4])
