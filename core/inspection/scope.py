"""A light's scope, in words."""

from collections.abc import Iterator, Mapping, Sequence

from ..lights import Light, Source
from ..lights.scope import Scopes
from ..wording import listed

_MOST_NAMES = 3
_NO_OVERRIDES = {"override_positional_lights": False, "override_infinite_lights": False}


def name_of(lights: Sequence[Light], index: int) -> str:
    return lights[index].name or f"light {index + 1}"


def ancestry(name: str | None, parents: Mapping[str, str]) -> Iterator[str]:
    """An object, its parent, and so on up."""
    while name is not None:
        yield name
        name = parents.get(name)


def describe_scope(lights: Sequence[Light], index: int, parents: Mapping[str, str]) -> str:
    """Such as "Lights Hangar and 12 children; overrides Sun". The lights must be resolved."""
    light = lights[index]
    if not isinstance(light, Source):
        lit = "lights the whole scene" if getattr(light, "illuminates", False) else "lights nothing"
        return f"Has no scope: it is seen from any object, and {lit}"
    switched_on = _with(lights, index, {"active_light_value": True})
    clauses = [f"lights {_extent(light, lights, parents)}"]
    if blockers := _blockers(switched_on, index, parents):
        clauses.append(f"is kept off {listed(blockers, _MOST_NAMES)}")
    if overridden := _overridden(light, switched_on, index, parents):
        clauses.append(f"overrides {listed(overridden, _MOST_NAMES)}")
    sentence = "; ".join(clauses)
    return "L" + sentence[1:] if light.active_light_value else f"When on, {sentence}"


def _with(lights: Sequence[Light], index: int, changes: Mapping[str, bool]) -> list[Light]:
    return [*lights[:index], lights[index].replace_unchecked(changes), *lights[index + 1 :]]


def is_confined(light: Source) -> bool:
    return light.apply_to_children and bool(light.attached_to)


def _extent(light: Source, lights: Sequence[Light], parents: Mapping[str, str]) -> str:
    if not is_confined(light):
        return "the whole scene"
    tops = set(light.attached_to)
    others = parents.keys() - tops - {each.name for each in lights}
    count = sum(not tops.isdisjoint(ancestry(name, parents)) for name in others)
    children = f" and {count:,} {'child' if count == 1 else 'children'}" if count else ""
    return listed(light.attached_to, _MOST_NAMES) + children


def overrides(light: Light) -> bool:
    return isinstance(light, Source) and (
        light.override_positional_lights or light.override_infinite_lights
    )


def _blockers(lights: Sequence[Light], index: int, parents: Mapping[str, str]) -> list[str]:
    """Each aggregate at which another light ends this one's scope, and that light."""
    others = {number: other for number, other in enumerate(lights) if overrides(other)}
    if not others:
        return []
    scopes, found = Scopes(lights, parents), []
    for number, other in others.items():
        for aggregate in getattr(other, "attached_to", ()):
            scope, outer = scopes.of(aggregate), scopes.of(parents.get(aggregate))
            ends_here = scopes.holds(outer, index) and not scopes.holds(scope, index)
            if ends_here and scopes.overrider(scope, index) == number:
                found.append(f"{aggregate} by {name_of(lights, number)}")
    return found


def _overridden(
    light: Source, lights: Sequence[Light], index: int, parents: Mapping[str, str]
) -> list[str]:
    """The lights that its aggregates would have, if it did not override them."""
    if not overrides(light):
        return []
    actual, without = Scopes(lights, parents), Scopes(_with(lights, index, _NO_OVERRIDES), parents)
    cleared: set[int] = set()
    for aggregate in light.attached_to or (None,):
        before, after = without.of(aggregate), actual.of(aggregate)
        cleared |= {*before.own, *without.shared(before)} - {*after.own, *actual.shared(after)}
    return [name_of(lights, number) for number in sorted(cleared)]
