"""Lets a plain `inspect score LOG` find our scorers. This is a workaround for Inspect.

A log names its scorers without their package, and Inspect looks those names up as they are. Another eval may
have an `exact_match` of its own, so the bare names are registered only while one of our logs is being scored.
"""

from collections.abc import Callable, Sequence

import click
from inspect_ai.scorer import Metric, Scorer, scorer

from inquiry_eval.errors import InquiryError
from inquiry_eval.inspect_ext.profile import scorer as profile
from inquiry_eval.inspect_ext.scoring import horizon, scorers


def register_bare_names() -> None:
    """Registers our scorers without their package's name, if `inspect score` is running on a log of ours."""
    running = click.get_current_context(silent=True)
    if running is None or running.command.name != "score" or not _is_our_log(running.params.get("log_file")):
        return
    _register(scorers.exact_match, scorers.GRADE_METRICS)
    _register(scorers.behaviour, [scorers.means()])
    _register(scorers.diagnosis, [scorers.means()])
    _register(scorers.overview, [])
    _register(horizon.solved_level, horizon.HORIZON_METRICS)
    _register(profile.skill, profile.METRICS)


def _is_our_log(location: object) -> bool:
    from inquiry_eval.inspect_ext.logs import one_log

    try:
        return isinstance(location, str) and bool(one_log(location, or_profile=True))
    except InquiryError:
        return False


def _register(create: Callable[[], Scorer], metrics: Sequence[Metric]) -> None:
    def alias() -> Scorer:
        return create()

    alias.__module__ = ""  # Inspect prefixes a name with the package of its module
    scorer(metrics=metrics, name=create.__name__)(alias)
