import numpy as np
import pytest

from drm_lights import Infinite, Positional, light_at
from drm_lights.core.lights.scope import Scopes

SUN = Infinite(intensity=1)
STREET = Positional(intensity=2, location=(0, 0, 1))
HANGAR = STREET.replace(intensity=4, attached_to=["Hangar"], apply_to_children=True)
OFFICE = HANGAR.replace(intensity=8, attached_to=["Office"])
IN_OFFICE = ["Hangar", "Office", "Desk"]


@pytest.mark.parametrize(
    ("lights", "within", "expected"),
    [
        ([SUN, STREET, HANGAR, OFFICE], [], 3),
        ([SUN, STREET, HANGAR, OFFICE], ["Hangar"], 7),
        ([SUN, STREET, HANGAR, OFFICE], IN_OFFICE, 15),
        ([SUN, STREET, HANGAR, OFFICE.replace(override_positional_lights=True)], IN_OFFICE, 9),
        ([SUN, STREET, HANGAR, OFFICE.replace(override_infinite_lights=True)], IN_OFFICE, 14),
        ([STREET, HANGAR.replace(override_positional_lights=True), OFFICE], IN_OFFICE, 12),
        ([HANGAR, HANGAR.replace(override_positional_lights=True)], IN_OFFICE, 8),
        (
            [STREET, HANGAR.replace(override_positional_lights=True, active_light_value=False)],
            IN_OFFICE,
            2,
        ),
        ([HANGAR.replace(apply_to_children=False, attached_to=["Hangar", "Office"])], IN_OFFICE, 4),
        ([STREET.replace(apply_to_children=True)], IN_OFFICE, 2),
    ],
)
def test_scope(lights, within, expected):
    assert light_at(lights, (0, 0, 0), within=within)[0] == expected


def test_random_hierarchies_give_what_a_plain_walk_from_the_root_gives():
    rng = np.random.default_rng(0)
    for _ in range(100):
        parents = {str(node): str(rng.integers(node)) for node in range(2, 8)}
        lights = [
            rng.choice([Infinite, Positional])(
                attached_to=[str(node) for node in rng.integers(8, size=rng.integers(3))],
                active_light_value=bool(rng.random() < 0.8),
                apply_to_children=bool(rng.random() < 0.5),
                override_positional_lights=bool(rng.random() < 0.2),
                override_infinite_lights=bool(rng.random() < 0.2),
            )
            for _ in range(8)
        ]
        active = {i: light for i, light in enumerate(lights) if light.active_light_value}
        scopes = Scopes(lights, parents)
        for node in map(str, range(8)):
            path = [node]
            while path[0] is not None:
                path.insert(0, parents.get(path[0]))
            gathered = {i for i, light in active.items() if not light.apply_to_children}
            for aggregate in path:
                here = {
                    i for i, light in active.items() if aggregate in (light.attached_to or [None])
                }
                for family, flag in ((Positional, "positional"), (Infinite, "infinite")):
                    if any(getattr(lights[i], f"override_{flag}_lights") for i in here):
                        gathered = {i for i in gathered if not isinstance(lights[i], family)}
                gathered |= here
            scope = scopes.of(node)
            assert sorted([*scopes.shared(scope), *scope.own]) == sorted(gathered)
