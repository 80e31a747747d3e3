"""The tasks that Inspect finds as `inquiry_eval/NAME`. Their arguments are those of `Settings`."""

from collections.abc import Callable
from functools import partial
from inspect import Parameter, Signature
from typing import Any

from inspect_ai import Task, task

from inquiry_eval.lab.settings import Settings

PAPER_GUIDES = (
    *("il", "ao", "aot", "aot_control", "il_ver"),
    *("gil", "gil_step", "gil_strategy", "gil_reasoning"),
)


def as_task(name: str, about: str, create: Callable[..., Task], **own: Any) -> Callable[..., Task]:
    """Registers `create` as a task. Its keywords are those in `own`, with defaults, and every setting."""
    defaults = {
        key: None if one.default_factory else one.default for key, one in Settings.model_fields.items()
    }
    defaults = own | {key: value for key, value in defaults.items() if key not in own}

    def registered(**arguments: Any) -> Task:
        return create(**own | arguments)

    keywords = [Parameter(key, Parameter.KEYWORD_ONLY, default=value) for key, value in defaults.items()]
    registered.__signature__ = Signature([*keywords, Parameter("guide_options", Parameter.VAR_KEYWORD)])  # type: ignore[attr-defined]
    registered.__name__ = registered.__qualname__ = name
    registered.__doc__ = about
    return task(name=name)(registered)


def _build(guide: str, /, **arguments: Any) -> Task:
    from inquiry_eval.inspect_ext.building.assembly import build_task

    return build_task(guide, arguments)


def _any_guide(guide: str, **arguments: Any) -> Task:
    return _build(guide, **arguments)


def _paper_task(guide: str) -> Callable[..., Task]:
    return as_task(guide, f"Discover a hidden equation under the guide {guide}.", partial(_build, guide))


inquiry = as_task(
    "inquiry", "Discover a hidden equation under any registered guide.", _any_guide, guide="gil"
)
il, ao, aot, aot_control, il_ver, gil, gil_step, gil_strategy, gil_reasoning = map(_paper_task, PAPER_GUIDES)
