"""The two hooks that a plugin can implement."""

from collections.abc import Callable, Iterable, Iterator, Mapping

import pluggy

from inquiry_eval.guides.moves import Move

GROUP = "inquiry_eval"

hookimpl = pluggy.HookimplMarker(GROUP)
_hookspec = pluggy.HookspecMarker(GROUP)


@_hookspec
def inquiry_guides() -> Mapping[str, Callable[..., Iterator[Move]]] | None:
    """Guides by name. Each takes a notebook, then any options as keywords, and yields moves."""


@_hookspec
def inquiry_equation_sets() -> Mapping[str, Iterable[object] | Callable[[], Iterable[object]]] | None:
    """Sets by name. Each is a list, or a function that gives one, of worlds, strings or mappings."""
