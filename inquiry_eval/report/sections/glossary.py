"""The definitions that the page gives: of guides and of terms."""

import inspect
from collections.abc import Sequence

from inquiry_eval.plugins.built_in import inquiry_guides
from inquiry_eval.report.data.results import Condition, in_order
from inquiry_eval.report.stats.statistics import ALPHA
from inquiry_eval.report.text import one_line, without_paths

LEVEL = (
    "An equation's level is the number of times that inputs occur in it, which is 3 for A*B + A. "
    "On the set regimes, it is the number of boundaries."
)


def guides_in(conditions: Sequence[Condition]) -> dict[str, str]:
    """Each guide's name in the report, and what it does."""
    return {one.name.guide: _summary(one) for one in in_order(conditions)}


def terms_in(conditions: Sequence[Condition]) -> dict[str, str]:
    terms = {
        "Episode": "One attempt by the model, the learner, to find a hidden equation by experiment.",
        "Guide": "The rules of an episode: what the learner is asked for, and what help it gets.",
        "Baseline": "The control for a guide: a run of another guide with the same model and settings.",
        "Budget": "The most observations that an episode may have.",
        "Verifier": "What gives a verdict on each hypothesis: right or wrong.",
        "[a, b]": "A 95% interval. For accuracies and gains, equations of one structure count as a cluster.",
        "Significant": f"Holm p is below {ALPHA}. That is the p-value after a correction for the number of "
        "comparisons, which allows for picking the best.",
    }
    if any(one.name.shots for one in conditions):
        terms["Examples"] = "Worked episodes that the prompt shows."
    if any(one.has("level") for one in conditions):
        terms["Level"] = LEVEL
        terms["Horizon"] = "The level that the learner solves half of the time."
    return terms


def _summary(condition: Condition) -> str:
    """The first line of the guide's docstring, from the log or, if that lacks it, from the built-in guide."""
    provenance, guide = condition.provenance, condition.identity.guide
    if summary := provenance.get("guide_summary"):
        return one_line(summary)
    if built_in := inquiry_guides().get(guide):
        return (inspect.getdoc(built_in) or "").partition("\n")[0]
    owner = (provenance.get("guide_from") or {}).get("name", "a plugin")
    return one_line(without_paths(f"A guide from {owner}."))
