"""Registries: each maps the names of one kind of component to objects that are imported only when asked for."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib.metadata import EntryPoints, entry_points
from pkgutil import resolve_name
from typing import TypeVar, cast

from vlparse_core.errors import SetupError, VlparseError

_Component = TypeVar("_Component")


@cache
def installed_entry_points() -> EntryPoints:
    """The entry points in our groups. They are read once, since that opens a file in every installed package."""
    found = entry_points()
    ours = sorted(group for group in found.groups if group.startswith("vlparse."))
    return EntryPoints(one for group in ours for one in found.select(group=group))


class Registry(Mapping[str, _Component]):
    """Built-in components by name, followed by those that installed packages offer in the entry-point group `group`.

    A built-in component is given as itself, or as "module:name" where importing it is slow. Listing the names imports
    nothing. Names are in lower case. `kind` is what messages call a component. A plug-in's must be a subclass or an
    instance of `base`, which is given as "module:name" too.
    """

    def __init__(self, kind: str, group: str, built_in: Mapping[str, _Component | str], base: str = "") -> None:
        self.kind, self.group, self._built_in, self._base = kind, group, built_in, base

    def __iter__(self) -> Iterator[str]:
        yield from self._built_in
        yield from sorted({one.name.lower() for one in self.plugins()} - self._built_in.keys())

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __contains__(self, name: object) -> bool:
        return any(name == known for known in self)

    def __getitem__(self, name: str) -> _Component:
        """The component of this name. An unknown name raises a `VlparseError` that lists the known ones."""
        name = self.checked(name)
        offered = {one.value: one for one in self.plugins() if one.name.lower() == name}
        if len(offered) + (name in self._built_in) > 1:
            others = " and ".join([*(["vlparse itself"] if name in self._built_in else []), *offered])
            raise SetupError(f"The {self.kind} {name!r} is defined by {others}. Rename or uninstall one.")
        if not offered:
            own = self._built_in[name]
            return resolve_name(own) if isinstance(own, str) else own
        [entry] = offered.values()
        try:
            found, base = entry.load(), resolve_name(self._base or "builtins:object")
            if not (isinstance(found, base) or (isinstance(found, type) and issubclass(found, base))):
                raise TypeError(f"it is no {base.__name__}")
        except Exception as error:  # Importing runs the plug-in's own code.
            raise SetupError(f"The {self.kind} {name!r} cannot be loaded from {entry.value}: {error}.") from error
        return cast(_Component, found)

    def checked(self, name: str) -> str:
        """The name in lower case, if it is registered. Nothing is imported."""
        if str(name).lower() not in self:
            raise VlparseError(f"There is no {self.kind} {name!r}. Choose from {', '.join(self)}.")
        return name.lower()

    def plugins(self) -> EntryPoints:
        """The entry points through which installed packages add to this registry."""
        return installed_entry_points().select(group=self.group)
