"""An airport as a scene: its lights and its pavement, under one node."""

from pathlib import Path

from ...errors import InputError, located
from ...files import PathLike
from ...lights import LightDocument
from ...scene import Node, Scene
from ...wording import listed
from ..names import UniqueNames
from .finding import find_airport
from .lighting import airport_lights
from .pavement import pavement
from .plane import Plane
from .rows import Airport, Place, read_rows


def read_scene(path: PathLike, airport: str = "") -> Scene:
    """`airport` is a code such as OMDB. It may be left out if the file holds only one."""
    with located(path):
        found = read_rows(find_airport(Path(path), airport))
        plane = Plane.amid(_landmarks(found), found.elevation)
        lights, meshes = list(airport_lights(found, plane)), list(pavement(found, plane))

    # A scene has one set of variables, so the name keeps the origin of a second airport too.
    root = f"{found.code[:10]} {found.name[:30]} ({plane.latitude:g}, {plane.longitude:g})"
    unique = UniqueNames("{} ({})", 2)
    document = LightDocument(
        variables={f"origin_{name}": value for name, value in vars(plane).items()},
        lights=tuple(light.replace_unchecked({"name": unique(light.name)}) for light in lights),
    )
    nodes = [Node(root), *(Node(unique(name), root, mesh=mesh) for name, mesh in meshes)]
    notes = [] if lights else [f"{found.code} has no lights"]
    if left_out := [f"{what} ({count:,})" for what, count in (+found.left_out).items()]:
        notes.append(f"Not modeled: {listed(sorted(left_out), 40)}")
    return Scene(document, nodes, dict.fromkeys(range(len(lights)), root), notes)


def _landmarks(airport: Airport) -> list[Place]:
    """What the origin lies amid: the runways, if there are any."""
    chains = [chain for feature in airport.features for chain in feature.chains]
    places = (
        [end.place for strip in airport.strips for end in strip.ends]
        or [item.place for item in airport.helipads]
        or [item.place for item in airport.aids + airport.beacons]
        or [knot.place for chain in chains for knot in chain.knots]
    )
    if not places:
        raise InputError(
            f"{airport.code} has no runway (row 100 or 101), helipad, light or pavement"
        )
    return places
