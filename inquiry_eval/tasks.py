"""The tasks that Inspect finds as `inquiry_eval/NAME`. docs/arguments.md describes their arguments.

In most, a model discovers hidden equations by experiment, and its final equation is graded exactly. Inspect
loads this module for every eval, so the code that builds a task is imported only when one is asked for.
"""

from typing import Any

from inspect_ai import Task, task, task_with

from inquiry_eval.lab.settings import takes_settings


@task
@takes_settings
def inquiry(guide: str = "gil", **arguments: Any) -> Task:
    """Discover a hidden equation under any registered guide."""
    # The viewer's list shows a task's name, so this one says which guide it is.
    return task_with(_build(guide, arguments), name=f"inquiry_eval/inquiry_{guide}")


@task
@takes_settings
def horizon(
    guide: str = "gil",
    equations: str = "ladder",
    precision: float | None = None,
    max_episodes: int | None = None,
    batch: int | None = None,
    top_level: int | None = None,
    **arguments: Any,
) -> Task:
    """Find the level of equation that a learner solves half of the time."""
    from inquiry_eval.inspect_ext.building.adaptive import adaptive_task
    from inquiry_eval.inspect_ext.scoring.horizon import solved_level

    stairs = {"precision": precision, "max_episodes": max_episodes, "batch": batch, "top_level": top_level}
    return adaptive_task(guide, {"equations": equations} | stairs | arguments, solved_level())


@task
def profile(
    skills: str | list[str] | None = None,
    count: int | None = None,
    seed: int = 0,
    split: str | None = None,
    protocol: str = "text",
    **others: Any,
) -> Task:
    """Measure exploring, inferring, checking and stopping apart, with one call for each item."""
    from inquiry_eval.inspect_ext.profile.task import profile_task

    return profile_task(dict(others, skills=skills, count=count, seed=seed, split=split, protocol=protocol))


@task
@takes_settings
def il(**arguments: Any) -> Task:
    """Free inquiry."""
    return _build("il", arguments)


@task
@takes_settings
def il_matched(**arguments: Any) -> Task:
    """Free inquiry with the observations, verdicts and knowledge of the form that `gil` has."""
    return _build("il_matched", arguments)


@task
@takes_settings
def ao(**arguments: Any) -> Task:
    """Free inquiry with actions and observations alone."""
    return _build("ao", arguments)


@task
@takes_settings
def aot(**arguments: Any) -> Task:
    """Free inquiry with Thoughts but no Hypotheses."""
    return _build("aot", arguments)


@task
@takes_settings
def aot_control(**arguments: Any) -> Task:
    """Given experiments, with a Thought after each."""
    return _build("aot_control", arguments)


@task
@takes_settings
def il_ver(**arguments: Any) -> Task:
    """Free inquiry with a verdict after every Hypothesis."""
    return _build("il_ver", arguments)


@task
@takes_settings
def gil(**arguments: Any) -> Task:
    """Guided inquiry, with both hints."""
    return _build("gil", arguments)


@task
@takes_settings
def gil_step(**arguments: Any) -> Task:
    """Guided inquiry with no hints."""
    return _build("gil_step", arguments)


@task
@takes_settings
def gil_strategy(**arguments: Any) -> Task:
    """Guided inquiry with the exploration hint only."""
    return _build("gil_strategy", arguments)


@task
@takes_settings
def gil_reasoning(**arguments: Any) -> Task:
    """Guided inquiry with the reasoning hint only."""
    return _build("gil_reasoning", arguments)


@task
@takes_settings
def support(**arguments: Any) -> Task:
    """Matched free inquiry plus help. It takes `kind` and `when`."""
    return _build("support", arguments)


def _build(guide: str, arguments: dict[str, Any]) -> Task:
    from inquiry_eval.inspect_ext.building.assembly import build_task

    return build_task(guide, arguments)
