"""Lets a plain `inspect score LOG` find our scorers.

A log names its scorers without their package, and Inspect looks those names up as they are. Another eval may
have an `exact_match` of its own, so the bare names are registered only while one of our logs is being scored.
"""

from collections.abc import Callable, Sequence

from inspect_ai.scorer import Metric, Scorer, scorer

from inquiry_eval.errors import InquiryError
from inquiry_eval.inspect_ext import scorers


def register_bare_names(command_line: Sequence[str]) -> None:
    if "score" in command_line[1:2] and any(map(_is_our_log, command_line[2:])):
        _register("exact_match", scorers.exact_match, scorers.GRADE_METRICS)
        _register("behaviour", scorers.behaviour, [scorers.means()])
        _register("diagnosis", scorers.diagnosis, [scorers.means()])
        _register("overview", scorers.overview, [])


def _is_our_log(argument: str) -> bool:
    from inquiry_eval.inspect_ext.logs import one_log

    try:
        return argument.endswith((".eval", ".json")) and bool(one_log(argument))
    except InquiryError:
        return False


def _register(name: str, create: Callable[[], Scorer], metrics: Sequence[Metric]) -> None:
    def alias() -> Scorer:
        return create()

    alias.__module__ = ""  # Inspect prefixes a name with the package of its module
    scorer(metrics=metrics, name=name)(alias)
