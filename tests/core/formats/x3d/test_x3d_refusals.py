import gzip
import random
import re

import pytest

from drm_lights.core.errors import InputError
from drm_lights.core.formats.x3d import read_scene, write_scene
from drm_lights.core.lights import LightDocument, LightString, Omni
from drm_lights.core.scene import Node, Scene
from support.lights import random_lights

POINTS = "coord Coordinate { point [0 0 0 1 0 0 0 1 0] }"
DOUBLING_USE = "DEF N0 Group { children PointLight {} }" + "".join(
    f" DEF N{n + 1} Group {{ children [USE N{n} USE N{n}] }}" for n in range(60)
)
DOUBLING_PROTO = "PROTO P0 [] { PointLight {} }" + "".join(
    f" PROTO P{n + 1} [] {{ Group {{ children [P{n} {{}} P{n} {{}}] }} }}" for n in range(60)
)
WITH_IS = DOUBLING_PROTO.replace("[]", "[field SFBool on TRUE]").replace("{}", "{ on IS on }")
LONG_PROTO = f"PROTO A [field SFBool b TRUE] {{ Text {{ solid IS b length [{'1 ' * 10**6}] }} }}"
USE_CHAIN = "DEF N0 Group {}" + "".join(
    f" DEF N{n + 1} Group {{ children USE N{n} }}" for n in range(2000)
)
LONG_LINE = " ".join(f"{n} 0" for n in range(9000))
REFUSED = {
    "cyclic USE": ("DEF A Group { children USE A }", "line 2: Group: it contains itself"),
    "cyclic USE in XML": ("<Group DEF='A'><Group USE='A'/></Group>", "contains itself"),
    "cyclic PROTO": ("PROTO A [] { Group { children A {} } } A {}", "contains itself"),
    "cyclic EXTERNPROTO": ('EXTERNPROTO A [] "scene.x3d#A" A {}', "contains itself"),
    "cyclic Inline": ('Inline { url "./scene.x3d" }', "Inline: it contains itself"),
    "doubling USE": (DOUBLING_USE, "limit of 1,000,000 nodes"),
    "doubling PROTO": (DOUBLING_PROTO + " P60 {}", "limit of 1,000,000 nodes"),
    "doubling PROTO with IS": (WITH_IS + " P60 {}", "limit of 1,000,000"),
    "long PROTO": (LONG_PROTO + " A {}" * 1000, "with prototypes written out"),
    "deep": ("Group { children " * 5000, "nested deeper"),
    "deep XML": ("<Group>" * 5000, "nested deeper"),
    "deep interfaces": ("PROTO A [ field MFNode a [ " * 5000, "nested deeper"),
    "deep by USE": (USE_CHAIN, "nested deeper"),
    "huge grid": (
        "Shape { geometry ElevationGrid { xDimension 99999 zDimension 99999 } }",
        "limit",
    ),
    "many spheres": ("Shape { geometry Sphere {} }" * 30_000, "Sphere: the scene has more than"),
    "many lights": (
        f"DEF A Group {{ children [DEF L PointLight {{}} {'USE L ' * 999}] }} {'USE A ' * 500}",
        "limit of 500,000 lights",
    ),
    "huge extrusion": (
        f"Shape {{ geometry Extrusion {{ spine [{LONG_LINE}] crossSection [{LONG_LINE}] }} }}",
        "limit",
    ),
    "cut": ("Group {\n children [ PointLight {", "line 3: the file is cut short"),
    "cut string": ('WorldInfo { title "abc', "a string that ends"),
    "broken XML": ("<Group>\n", "line 2: the XML is cut or broken"),
    "unknown USE": ("USE Lamp", 'USE "Lamp" comes before any DEF'),
    "short vector": (
        "\nPointLight { location 1 2 }",
        "line 3: PointLight: location: has 2 numbers",
    ),
    "decimal comma": ("<PointLight radius='1,5'/>", "radius: has 2 numbers"),
    "no number": ("<PointLight radius='far'/>", 'radius: "far" is not a number'),
    "not finite": ("<Transform scale='1 nan 1'/>", "scale: holds a number that is not finite"),
    "negative": ("PointLight { radius -1 }", "radius: must be a number from 0"),
    "index": (
        f"Shape {{ geometry IndexedFaceSet {{ {POINTS} coordIndex [0 1 3] }} }}",
        "coord: has 3 entries, and index 3 is asked for",
    ),
    "fraction": (
        f"Shape {{ geometry IndexedFaceSet {{ {POINTS} coordIndex [{'0 1 2 -1 ' * 99} 1.5] }} }}",
        '"1.5" is not a whole number',
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusal(read, case):
    body, message = REFUSED[case]
    with pytest.raises(InputError, match=r"scene\.x3d: .*" + re.escape(message)):
        read(body)


def test_a_string_counts_its_lamps_wherever_it_is_placed(read, tmp_path):
    string = Omni(string=LightString(offsets=[(0, 0, 0)] * 10_000))
    write_scene(Scene(LightDocument.of(string)), tmp_path / "row.wrl")
    with pytest.raises(InputError, match=r"row\.wrl: line \d+: PointLight: .* 10,000,000 lamps"):
        read('Inline { url "row.wrl" }' * 1001)


def test_doubling_inlines(read, tmp_path):
    for number in range(40):
        inline = f'Inline {{ url "{number + 1}.wrl" }}\n'
        (tmp_path / f"{number}.wrl").write_text("#VRML V2.0 utf8\n" + inline * 2)
    with pytest.raises(InputError, match="limit of 1,000,000 nodes"):
        read('Inline { url "0.wrl" }')


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "the file is empty"),
        (b"solid", "not X3D or VRML"),
        (b"<html/>", "outermost tag is <html>"),
        (b"<!DOCTYPE X3D [<!ENTITY a 'b'>]><X3D/>", "entities are never expanded"),
        (b"<!DOCTYPE X3D [<!ENTITY a SYSTEM 'a.txt'>]><X3D>&a;</X3D>", "never expanded"),
        (gzip.compress(b"#VRML V2.0 utf8\nGroup {}")[:-9], "gzip data is cut"),
        (gzip.compress(b" " * (1 << 24)) * 100, "unzips to more than"),
    ],
    ids=["empty", "other", "html", "entity", "outside entity", "cut gzip", "gzip bomb"],
)
def test_refused_file(tmp_path, data, message):
    (tmp_path / "a.x3d").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_scene(tmp_path / "a.x3d")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a.x3d").write_text("old")
    chain = [Node(str(n), str(n - 1) if n else None) for n in range(121)]
    with pytest.raises(InputError, match="nested deeper"):
        write_scene(Scene(nodes=chain), tmp_path / "a.x3d")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def mutated(text, rng):
    words = re.findall(r"[\w.+-]+|\s+|.", text)
    odd = ["-1", "0", "1e30", "1e999", "99999999999999999999", "NULL", "[]", '""', "USE", "TRUE"]
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(len(words))
        choices = ["", rng.choice(words), rng.choice(odd), rng.choice(odd), words[at] * 2]
        words[at] = rng.choice(choices)
    return "".join(words)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(4))
def test_mutated_files_are_read_or_refused(samples, tmp_path, seed, rounds=150):
    rng = random.Random(seed)
    names = ["proto_events_test.x3dv", "matrix_transform.x3d", "units.x3d", "test1.x3d"]
    texts = [(samples / "x3d/castle" / name).read_text() for name in names]
    scene = read_scene(samples / "x3d/xj3d/directional.wrl")
    scene.lights = scene.lights.merged(LightDocument.of(random_lights(seed, each=1)[:3]))
    for suffix in (".x3d", ".wrl"):
        write_scene(scene, tmp_path / f"ours{suffix}")
        texts.append((tmp_path / f"ours{suffix}").read_text())
    texts.append(f"""#VRML V2.0 utf8
        Shape {{ geometry Extrusion {{ spine [0 0 0 0 1 0 1 2 0] scale [1 1] creaseAngle 1 }} }}
        Shape {{ geometry ElevationGrid {{ xDimension 2 zDimension 2 height [0 1 2 3] }} }}
        Shape {{ geometry TriangleStripSet {{ {POINTS} stripCount [3] ccw FALSE }} }}
        Shape {{ geometry Cone {{ height 1 bottomRadius 1 side TRUE }} }}""")
    refusals = 0
    for _ in range(rounds):
        (tmp_path / "a.x3d").write_text(mutated(rng.choice(texts), rng))
        try:
            read_scene(tmp_path / "a.x3d")
        except InputError:
            refusals += 1
    assert 0 < refusals < rounds
