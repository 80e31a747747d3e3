"""The tasks that Inspect finds as `inquiry_eval/NAME`. docs/arguments.md describes their arguments."""

import inspect
from collections.abc import Callable
from typing import Any

from inspect_ai import Task, task

PAPER_GUIDES = (
    "il",
    "ao",
    "aot",
    "aot_control",
    "il_ver",
    "gil",
    "gil_step",
    "gil_strategy",
    "gil_reasoning",
)


@task
def inquiry(
    *,
    guide: str = "gil",
    equations: str = "core",
    variables: int | str | list[int] | None = None,
    count: int | None = None,
    naming: str | None = None,
    context: bool = False,
    distractors: int = 0,
    noise: float = 0.0,
    shots: int = 0,
    seed: int = 0,
    schedule: int | str | list[int | str] = "2n+1,n,n",
    budget: int | str | None = None,
    verifier: str | None = None,
    calculator: bool = False,
    protocol: str = "text",
    prompts: str | None = None,
    plugin: str | list[str] | None = None,
    replay: str | None = None,
    options: dict[str, Any] | None = None,
    **guide_options: Any,
) -> Task:
    """Discover a hidden equation under any registered guide."""
    arguments = dict(locals())
    return _build(arguments.pop("guide"), arguments.pop("guide_options") | arguments)


def _build(guide: str, arguments: dict[str, Any]) -> Task:
    from inquiry_eval.inspect_ext.assembly import build_task

    return build_task(guide, arguments)


def _method_task(name: str) -> Callable[..., Task]:
    def method(**arguments: Any) -> Task:
        return _build(name, arguments)

    signature = inspect.signature(inquiry)
    method.__signature__ = signature.replace(parameters=list(signature.parameters.values())[1:])  # type: ignore[attr-defined]
    method.__name__ = method.__qualname__ = name
    method.__doc__ = f"Discover a hidden equation under the method {name}."
    return task(name=name)(method)


il, ao, aot, aot_control, il_ver, gil, gil_step, gil_strategy, gil_reasoning = map(_method_task, PAPER_GUIDES)
