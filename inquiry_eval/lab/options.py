"""A guide with its options."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from inquiry_eval.errors import InquiryError, unknown
from inquiry_eval.guides.moves import Move
from inquiry_eval.guides.notebook import Guide, Notebook
from inquiry_eval.lab.settings import NAMES
from inquiry_eval.plugins.catalogue import Catalogue


class NamedGuide:
    """A registered guide. It is pickled by name, since another process has yet to load its plugin file."""

    def __init__(
        self,
        name: str,
        plugins: Sequence[str],
        guide: Guide,
        options: Mapping[str, Any],
        task_arguments: Sequence[str] = NAMES,
    ) -> None:
        self._name, self._plugins, self._options = name, plugins, options
        self._guide = with_options(name, guide, options, task_arguments)

    def __call__(self, notebook: Notebook) -> Iterator[Move]:
        return self._guide(notebook)

    def __reduce__(self) -> tuple[Callable[..., "NamedGuide"], tuple[Any, ...]]:
        return _found_again, (self._name, self._plugins, self._options)

    def __deepcopy__(self, memo: dict[int, Any]) -> "NamedGuide":
        return self


def _found_again(name: str, plugins: Sequence[str], options: Mapping[str, Any]) -> NamedGuide:
    return NamedGuide(name, plugins, Catalogue(plugins).guide(name).value, options)


def with_options(
    name: str,
    guide: Callable[..., Iterator[Move]],
    options: Mapping[str, Any],
    task_arguments: Sequence[str] = NAMES,
) -> Guide:
    """Binds a guide's options. Any other is refused, as a misspelt option or task argument."""
    parameters = list(inspect.signature(guide).parameters.values())[1:]
    named = [one for one in parameters if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]
    if not any(one.kind is one.VAR_KEYWORD for one in parameters):
        accepted = [one.name for one in named]
        if stray := [option for option in options if option not in accepted]:
            takes = f"the options {', '.join(accepted)}" if accepted else "no options"
            problem = unknown("argument", stray[0], [*accepted, *task_arguments])
            raise InquiryError(f"{problem} The guide {name} takes {takes}.")
    if missing := [one.name for one in named if one.default is one.empty and one.name not in options]:
        raise InquiryError(f"The guide {name!r} needs the option {missing[0]}: add -T {missing[0]}=...")
    return partial(guide, **options)
