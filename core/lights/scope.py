"""Which lights reach which object."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .copies import Copies
from .light import Light
from .sources import Infinite, Source


class Scope(NamedTuple):
    """The lights on one object: those that shine everywhere, unless overridden, and its own.

    Lights are given by their index. Keeping the shared lights out of the tuple keeps a scene
    with thousands of scopes as cheap as one with a single scope.
    """

    positional_overridden_by: int | None = None
    infinite_overridden_by: int | None = None
    own: tuple[int, ...] = ()

    @property
    def sharing(self) -> tuple[bool, bool]:
        """Equal for scopes that have the same shared lights."""
        return self.positional_overridden_by is None, self.infinite_overridden_by is None


class Scopes:
    """The scopes of the objects in a hierarchy. `parents` maps a child's name to its parent's."""

    def __init__(
        self, lights: Sequence[Light] | Copies, parents: Mapping[str, str] | None = None
    ) -> None:
        copies = lights if isinstance(lights, Copies) else Copies(lights)
        self._lights, self._attachments = copies.each_model(), copies.attachments()
        self._parents = parents or {}
        self._attached: dict[str | None, dict[int, Source]] = defaultdict(dict)
        self._is_flat = not any(isinstance(m, Source) and m.has_scope for m in copies.models)
        for index, light in enumerate(() if self._is_flat else self._lights):
            if isinstance(light, Source) and light.active_light_value:
                for aggregate in self._attachments[index] or (None,):
                    self._attached[aggregate][index] = light
        self._shared: dict[tuple[bool, bool], list[int]] = {}
        self._known: dict[str | None, Scope] = {None: self._enter(Scope(), None)}

    def of(self, name: str | None) -> Scope:
        """The scope of an object, or of the scene's root for None."""
        path = []
        while name not in self._known:
            assert name is not None
            path.append(name)
            name = self._parents.get(name)
        scope = self._known[name]
        for name in reversed(path):
            scope = self._known[name] = self._enter(scope, name)
        return scope

    def shared(self, scope: Scope) -> list[int]:
        """The lights in a scope besides its own."""
        if scope.sharing not in self._shared:
            indices = range(len(self._lights))
            self._shared[scope.sharing] = [
                index for index in indices if self._is_shared(index, scope)
            ]
        return self._shared[scope.sharing]

    def holds(self, scope: Scope, index: int) -> bool:
        return index in scope.own or self._is_shared(index, scope)

    def overrider(self, scope: Scope, index: int) -> int | None:
        """The light that last cleared the family of light `index` on the way to this scope."""
        infinite = isinstance(self._lights[index], Infinite)
        return scope.infinite_overridden_by if infinite else scope.positional_overridden_by

    def _is_shared(self, index: int, scope: Scope) -> bool:
        light = self._lights[index]
        if self._is_flat or not (light.active_light_value and isinstance(light, Source)):
            return light.active_light_value
        # The children of the root are the whole scene.
        everywhere = not light.apply_to_children or not self._attachments[index]
        return everywhere and self.overrider(scope, index) is None

    def _enter(self, outer: Scope, aggregate: str | None) -> Scope:
        attached = self._attached.get(aggregate)
        if not attached:
            return outer
        clearing = Scope(
            next((i for i, light in attached.items() if light.override_positional_lights), None),
            next((i for i, light in attached.items() if light.override_infinite_lights), None),
        )
        positional, infinite = (
            old if new is None else new for old, new in zip(outer[:2], clearing[:2], strict=True)
        )
        scope = Scope(positional, infinite)
        kept = [index for index in outer.own if self.overrider(clearing, index) is None]
        added = [index for index in attached if not self._is_shared(index, scope)]
        return scope._replace(own=tuple(sorted({*kept, *added})))
