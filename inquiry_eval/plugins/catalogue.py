"""Every guide and equation set on offer, by name."""

import inspect
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import entry_points, version
from pathlib import Path
from typing import Any, Generic, TypeVar

import pluggy

from inquiry_eval.datasets.files.rows import equation_from
from inquiry_eval.datasets.files.sources import load_equations, names_a_source
from inquiry_eval.datasets.sets import EquationSet, ListedSet
from inquiry_eval.equations.simulator import Simulator
from inquiry_eval.equations.world import World
from inquiry_eval.errors import InquiryError, unknown
from inquiry_eval.guides.moves import Move
from inquiry_eval.plugins import built_in, hooks
from inquiry_eval.plugins.sources import Owner, load_file, name_of, owner_of

T = TypeVar("T")
logger = logging.getLogger(__name__)
_HOOKS = ("inquiry_guides", "inquiry_equation_sets")
_warned: set[str] = set()


@dataclass(frozen=True)
class Entry(Generic[T]):
    value: T
    owner: Owner
    description: str


class Catalogue:
    """The built-ins, the installed plugins, and the plugins in `files`."""

    def __init__(self, files: Sequence[str] = ()) -> None:
        self.guides: dict[str, Entry[Callable[..., Iterator[Move]]]] = {}
        self.sets: dict[str, Entry[EquationSet]] = {}
        self.broken: dict[str, str] = {}
        """Installed plugins that failed, and how. They stop only a run that needs them."""
        self._add(_offers(built_in), Owner("inquiry-eval", version("inquiry-eval")))
        for entry in sorted(entry_points(group=hooks.GROUP), key=lambda entry: entry.name):
            try:
                offers, owner = _offers(entry.load()), owner_of(entry)
            except (Exception, SystemExit) as error:
                self.broken[name_of(entry)] = f"{type(error).__name__}: {error}"
            else:
                self._add(offers, owner)
        for name in self.broken.keys() - _warned:
            _warned.add(name)
            logger.warning(
                "The inquiry-eval plugin %s is broken, and is left out. %s", name, self.broken[name]
            )
        for file in files:
            module, owner = load_file(file)
            try:
                offers = _offers(module)
            except Exception as error:
                raise InquiryError(f"The plugin {file} is broken. {type(error).__name__}: {error}") from error
            self._add(offers, owner, [str(Path(file).expanduser().resolve())])

    def guide(self, name: str) -> Entry[Callable[..., Iterator[Move]]]:
        return self._find("guide", name, self.guides)

    def equation_set(self, name: str, skipped: list[str] | None = None) -> Entry[EquationSet]:
        """A registered set, or else a file or a data set. With `skipped`, its bad rows are listed there."""
        if name not in self.sets and names_a_source(name):
            return Entry(ListedSet(name, partial(load_equations, name, skipped)), Owner(name), name)
        return self._find("equation set", name, self.sets)

    def _find(self, what: str, name: str, entries: Mapping[str, Entry[T]]) -> Entry[T]:
        if name not in entries:
            broken = "".join(
                f" The plugin {plugin} failed to load: {why}" for plugin, why in self.broken.items()
            )
            advice = broken or " For one of your own, add -T plugin=FILE.py, or `plugins:` in a study."
            raise InquiryError(f"{unknown(what, name, entries)}{advice}")
        return entries[name]

    def _add(self, offers: Sequence[Mapping[str, Any]], owner: Owner, files: Sequence[str] = ()) -> None:
        guides, sets = offers
        for name, guide in guides.items():
            _claim("guide", self.guides, name, Entry(guide, owner, _first_line(guide)))
        for name, source in sets.items():
            if not isinstance(source, EquationSet):
                about = _first_line(source) if callable(source) else "A list of equations."
                source = ListedSet(about, partial(_equations, source, name, owner, files))
            _claim("equation set", self.sets, name, Entry(source, owner, source.description))


def unregistered(guide: Callable[..., Iterator[Move]]) -> Entry[Callable[..., Iterator[Move]]]:
    """The entry for a guide that was given as a function."""
    return Entry(guide, Owner(getattr(guide, "__module__", "Python")), _first_line(guide))


def _offers(plugin: object) -> list[Mapping[str, Any]]:
    """A plugin's guides and its sets. Each plugin is called alone, so that a fault has one owner."""
    manager = pluggy.PluginManager(hooks.GROUP)
    manager.add_hookspecs(hooks)
    manager.register(plugin, name="plugin")
    if stray := [hook.name for hook in manager.get_hookcallers(plugin) or [] if hook.name not in _HOOKS]:
        raise unknown("hook", stray[0], _HOOKS)
    guides, sets = ((getattr(manager.hook, hook)() or [{}])[0] for hook in _HOOKS)
    for hook, offer in zip(_HOOKS, (guides, sets), strict=True):
        if not isinstance(offer, Mapping) or not all(isinstance(name, str) and name for name in offer):
            raise InquiryError(f"{hook} must return a dict by name.")
    if not guides and not sets:
        raise InquiryError(
            f"It offers nothing. Mark {' or '.join(_HOOKS)} with @hookimpl, and return a dict."
        )
    if not all(map(callable, guides.values())):
        raise InquiryError("Each guide must be a function that takes a notebook.")
    return [guides, sets]


def _claim(what: str, entries: dict[str, Entry[T]], name: str, entry: Entry[T]) -> None:
    if name in entries:
        raise InquiryError(
            f"The {what} {name!r} is registered by both {entries[name].owner} and {entry.owner}. "
            "Rename or remove one."
        )
    entries[name] = entry


def _first_line(value: object) -> str:
    described = value.func if isinstance(value, partial) else value
    return (inspect.getdoc(described) or "").partition("\n")[0]


def _equations(
    source: Iterable[object] | Callable[[], Iterable[object]], name: str, owner: Owner, files: Sequence[str]
) -> Iterator[World]:
    place = 0
    try:
        for item in source() if callable(source) else source:
            if isinstance(item, Simulator) and item.function:
                item = replace(item, function=_RegisteredFunction(item.function, (files, name, place)))
            yield equation_from(item)
            place += 1
    except Exception as error:
        raise InquiryError(f"The set {name!r} of {owner}, equation {place + 1}: {error}") from error


@dataclass(frozen=True)
class _RegisteredFunction:
    """A simulator's function. It is pickled by its place in a set, which another process can load."""

    function: Callable[..., float | None]
    place: tuple[Sequence[str], str, int]

    def __call__(self, /, **inputs: object) -> float | None:
        return self.function(**inputs)

    def __reduce__(self) -> tuple[Callable[..., object], tuple[Any, ...]]:
        return _found_again, self.place

    def __deepcopy__(self, memo: dict[int, Any]) -> "_RegisteredFunction":
        return self


def _found_again(files: Sequence[str], name: str, place: int) -> object:
    listed: Any = Catalogue(files).equation_set(name).value
    return listed.equations[place].function
