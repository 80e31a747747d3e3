"""The conformance check for guides, plugins and equation files."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

from inquiry_eval.datasets.files.sources import names_a_source
from inquiry_eval.datasets.sets import EquationSet
from inquiry_eval.environment.engine import Episode
from inquiry_eval.environment.rehearsal import Rehearsal, rehearse
from inquiry_eval.equations.equation import Equation
from inquiry_eval.errors import InquiryError, excerpt, unknown
from inquiry_eval.guides.moves import Move
from inquiry_eval.guides.notebook import Guide
from inquiry_eval.lab.options import with_options
from inquiry_eval.plugins.catalogue import Catalogue
from inquiry_eval.steps import Observation

_EQUATIONS = ("D = A*B - C", "y = m/v", "F = A + B*C - D/E")
_SETTINGS: tuple[dict[str, Any], ...] = (
    {},
    {"verifier": "none"},
    {"verifier": "data"},
    {"budget": 4},
    {"schedule": "2,0"},
)
_NEVER_ENDS = {
    "call_limit": "it does not end: the engine had to stop it at the cap on model calls",
    "runaway_guide": "it does not end: it keeps making moves without asking the learner anything",
}


def check(target: Callable[..., Iterator[Move]] | str | os.PathLike[str], **options: Any) -> list[str]:
    """Checks a guide, a plugin file, an equation file, or the name of a guide, set or installed plugin.

    Args:
        target: What to check.
        **options: The options of the guides.

    Returns:
        A line for each thing that passed. If any failed, it raises `InquiryError`, naming every fault.
    """
    return run_checks(target, options, nullcontext)


def run_checks(
    target: object, options: dict[str, Any], watchdog: Callable[[], AbstractContextManager[None]]
) -> list[str]:
    """As `check`. Each guide is checked under the watchdog; a set is not, since a large one takes long."""
    passed, faults = [], []
    for name, run in _checks(target, options).items():
        try:
            with watchdog() if run.func is _check_guide else nullcontext():
                passed.append(f"{name}: {run()}")
        except InquiryError as fault:
            faults.append(f"{name}: {fault}")
    if faults:
        raise InquiryError("\n".join(faults))
    return passed


def _checks(target: object, options: dict[str, Any]) -> dict[str, partial[str]]:
    if callable(target):
        name = getattr(target, "__name__", "guide")
        return {f"guide {name}": partial(_check_guide, name, target, options)}
    text = os.fspath(target) if isinstance(target, os.PathLike) else str(target)
    catalogue = Catalogue([text] if text.endswith(".py") else [])
    if text in catalogue.broken:
        raise InquiryError(f"The plugin {text} failed to load: {catalogue.broken[text]}")
    checks: dict[str, partial[str]] = {}
    for name, guide in catalogue.guides.items():
        if text in (name, guide.owner.name):
            checks[f"guide {name}"] = partial(_check_guide, name, guide.value, options)
    for name, equations in catalogue.sets.items():
        if text in (name, equations.owner.name):
            checks[f"set {name}"] = partial(_check_set, equations.value)
    if not checks and not names_a_source(text):
        raise unknown(
            "guide, set, plugin or file", text, [*catalogue.guides, *catalogue.sets, *catalogue.broken]
        )
    return checks or {"equations": partial(_check_set, catalogue.equation_set(text).value)}


def _check_guide(name: str, function: Callable[..., Iterator[Move]], options: dict[str, Any]) -> str:
    guide = with_options(name, function, options)
    first = _trial(guide, _EQUATIONS[0], False, {})
    for equation in _EQUATIONS:
        for settings in _SETTINGS:
            for right in (False, True):
                _trial(guide, equation, right, settings)
    if _trial(guide, _EQUATIONS[0], False, {}) != first:
        raise InquiryError(
            "it carries state between episodes, or is random: the same episode went differently a second time"
        )
    warning = "" if first.count(Observation) else "; it runs no experiment"
    return f"ends, keeps to the budget, and carries no state between episodes{warning}"


def _trial(guide: Guide, text: str, right: bool, settings: dict[str, Any]) -> Rehearsal:
    """Plays one episode with a learner whose hypotheses are all right or all wrong."""
    try:
        episode = Episode(Equation.parse(text), guide, **settings)
        rehearsal = rehearse(episode, text if right else None)
    except InquiryError as error:
        where = "".join(f" with {name}={value}" for name, value in settings.items())
        raise InquiryError(f"it fails{where} on {text}. {error}") from error
    record = episode.record
    if record.debrief_problem:
        raise InquiryError(f"its debrief fails on {text}. {record.debrief_problem}")
    if record.closed_by in _NEVER_ENDS:
        raise InquiryError(_NEVER_ENDS[record.closed_by])
    # Where the user sets a small budget, cutting a guide short is the engine's job.
    if record.closed_by == "over_budget" and not settings:
        most = episode.notebook.max_observations
        raise InquiryError(f"it overruns the budget of {most} observations; read notebook.observations_left")
    return rehearsal


def _check_set(equations: EquationSet) -> str:
    listed = equations.select(equations.sizes, None, 0)
    for world in listed:
        world.to_json()  # this runs a simulator at its held-out points
    if unsound := [one.name for one in listed if one.formula and one.grade(one.text) != "correct"]:
        raise InquiryError(f"{unsound[0]} is not correct against itself")
    repeats = len(listed) - len({equation.text for equation in listed})
    note = f"; repeats of an earlier one: {repeats}" if repeats else ""
    # The names show a reader that `ma` was taken for one variable.
    names = " ".join(dict.fromkeys(name for equation in listed for name in equation.inputs))
    return f"{len(listed)} equations, each correct against itself{note}; the inputs are {excerpt(names, 400)}"
