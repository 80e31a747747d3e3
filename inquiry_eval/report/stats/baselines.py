"""Chooses the runs that each run is measured against, and says why some have none."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from inspect import signature

from inquiry_eval.errors import InquiryError, unknown
from inquiry_eval.guides.built_in import FAIR_CONTROL, GUIDES, PAPER_GUIDES, PLACEBOS
from inquiry_eval.report.data.identity import PYTHON_SETTINGS
from inquiry_eval.report.data.results import Condition, in_order
from inquiry_eval.report.stats.comparison import Comparison, Contrast, corrected
from inquiry_eval.report.stats.ranking import GUESSER
from inquiry_eval.report.text import in_words

_PAPERS_BASELINE, _VERIFIED_BASELINE, _FULL_GUIDE = "il", "il_ver", "gil"
_FREE_INQUIRY = (_PAPERS_BASELINE, _VERIFIED_BASELINE, FAIR_CONTROL, "ao", "aot")
# A baseline that leaves one of these at its default is still the baseline of a guide that sets it.
_GUIDES_OWN = ("schedule", "options", "verdicts", "memory")
_SELECTING = ("equations", "variables", "count", "levels", "split", "naming")


@dataclass(frozen=True)
class Pairing:
    """All the comparisons of a report with baselines, corrected together."""

    contrasts: list[Contrast] = field(default_factory=list)
    """In each, the baseline is the first run. A run's own come in the order of their importance."""
    gaps: dict[Condition, str] = field(default_factory=dict)
    """Why a run is compared with no other guide."""


def pair_up(conditions: Sequence[Condition], chosen: Sequence[str] = ()) -> Pairing:
    """Measures each run against its baselines.

    Args:
        conditions: The runs.
        chosen: Baselines in place of the usual ones, each as `BASELINE` or `GUIDE=BASELINE`.
    """
    by_guide = _read(chosen, list(dict.fromkeys(one.identity.guide for one in in_order(conditions))))
    comparisons, gaps = [], {}
    for condition in conditions:
        guide = condition.identity.guide
        peers = [one for one in conditions if one.name.model == condition.name.model]
        wanted = by_guide.get(guide) or by_guide.get("") or _usual(condition, peers)
        wanted = [name for name in wanted if name != guide]
        baselines = [one for name in wanted for one in _nearest(condition, name, peers)]
        baselines += _placebo(condition, peers) + _without_python(condition, peers)
        if wanted and not baselines:
            gaps[condition] = _why_unpaired(condition, wanted, peers)
        comparisons += [Comparison(one, condition) for one in baselines + _floor(condition, conditions)]

    for one in comparisons:
        if not chosen:
            gaps.pop(one.first, None)  # it was run to be a baseline, and needs none of its own
        if one.p_value is None and not is_floor(one):
            gaps[one.second] = f"no equation is scored both in it and under {baseline_name(one)}"
    return Pairing(corrected(comparisons), gaps)


def is_floor(comparison: Comparison) -> bool:
    """Whether the baseline is the guesser, which wins only what verdicts give away."""
    return comparison.first.name.model != comparison.second.name.model


def is_of_python(comparison: Comparison) -> bool:
    """Whether the baseline is the same run without the Python tool."""
    return _is_within_a_guide(comparison) and not is_of_placebo(comparison)


def is_of_placebo(comparison: Comparison) -> bool:
    """Whether the baseline is the same run with its guide's placebo."""
    return _is_within_a_guide(comparison) and _options(comparison.first) != _options(comparison.second)


def baseline_name(comparison: Comparison) -> str:
    return comparison.first.name.model if is_floor(comparison) else comparison.first.name.variant


def is_guided(condition: Condition) -> bool:
    return condition.identity.guide not in _FREE_INQUIRY


def _is_within_a_guide(comparison: Comparison) -> bool:
    return comparison.first.identity.guide == comparison.second.identity.guide and not is_floor(comparison)


def _options(condition: Condition) -> dict[str, object]:
    """The guide's options in force. Those of a built-in guide include its defaults."""
    guide = GUIDES.get(condition.identity.guide)
    defaults = {one.name: one.default for one in signature(guide).parameters.values()} if guide else {}
    return defaults | (condition.provenance["settings"].get("options") or {})


def _placebo(condition: Condition, peers: Sequence[Condition]) -> list[Condition]:
    """For a run of a guide that has a placebo, the placebo's run with the same other options."""
    guide = condition.identity.guide
    if guide not in PLACEBOS or (wanted := _options(condition) | PLACEBOS[guide]) == _options(condition):
        return []
    return [
        one
        for one in peers
        if (one.identity.guide, _options(one), _differences(one, condition)) == (guide, wanted, ["options"])
    ][:1]


def _read(chosen: Sequence[str], guides: list[str]) -> dict[str, list[str]]:
    by_guide: dict[str, list[str]] = {}
    for choice in dict.fromkeys(chosen):
        guide, _, baseline = (part.strip() for part in choice.rpartition("="))
        if guide == baseline:
            raise InquiryError(
                f"--baseline takes BASELINE or GUIDE=BASELINE, with two guides, not {choice!r}."
            )
        for name in (guide or baseline, baseline):
            if name not in guides:
                raise unknown("guide in --baseline", name, guides)
        by_guide.setdefault(guide, []).append(baseline)
    return by_guide


def _usual(condition: Condition, peers: Sequence[Condition]) -> list[str]:
    """The guides that are a run's baselines by default. docs/statistics.md gives the reasons."""
    guide = condition.identity.guide
    if not is_guided(condition):
        return [_PAPERS_BASELINE]
    if guide == _FULL_GUIDE:
        return [FAIR_CONTROL, _PAPERS_BASELINE, _VERIFIED_BASELINE]
    if guide in PAPER_GUIDES:
        return [FAIR_CONTROL, _PAPERS_BASELINE]
    others = [_FULL_GUIDE, _PAPERS_BASELINE]
    present = [name for name in others if _nearest(condition, name, peers)]
    return [FAIR_CONTROL, *(present[:1] or others)]


def _floor(condition: Condition, conditions: Sequence[Condition]) -> list[Condition]:
    """For a run with verdicts, the guesser's run of the same guide and task arguments."""
    if condition.verifier == "none" or condition.identity.model_id == GUESSER:
        return []
    return [
        one
        for one in conditions
        if (one.identity.model_id, one.identity.guide) == (GUESSER, condition.identity.guide)
        and (one.identity.task.keys() | condition.identity.task).isdisjoint(_differences(one, condition))
    ][:1]


def _nearest(condition: Condition, guide: str, peers: Sequence[Condition]) -> list[Condition]:
    """The runs of `guide` that can be the baseline. Of several, those whose settings differ least."""
    fitting = {
        one: (len(_differences(one, condition)), len(_settings(one).items() ^ _settings(condition).items()))
        for one in peers
        if one.identity.guide == guide and not _obstacles(one, condition)
    }
    return [one for one, distance in fitting.items() if distance == min(fitting.values())]


def _without_python(condition: Condition, peers: Sequence[Condition]) -> list[Condition]:
    """For a run with the Python tool, the same run without it."""
    if "python" not in condition.identity.task:
        return []
    return [
        one
        for one in peers
        if one.identity.guide == condition.identity.guide
        and "python" not in one.identity.task
        and set(_differences(one, condition)) <= set(PYTHON_SETTINGS)
    ]


def _why_unpaired(condition: Condition, wanted: list[str], peers: Sequence[Condition]) -> str:
    candidates = [one for one in peers if one.identity.guide in wanted]
    if not candidates:
        return f"these logs hold no run of {in_words(wanted, 'or')} on this model"
    nearest = min(candidates, key=lambda one: len(_obstacles(one, condition)))
    theirs, ours = _settings(nearest), _settings(condition)
    differences = [
        f"{name} ({theirs.get(name, 'default')} there, {ours.get(name, 'default')} here)"
        for name in _obstacles(nearest, condition)
    ]
    return f"the nearest run of {nearest.name.guide} differs in {in_words(differences)}"


def _obstacles(baseline: Condition, condition: Condition) -> list[str]:
    """The differences that rule a baseline out."""
    left_alone = {*_GUIDES_OWN, *condition.identity.roles} - baseline.name.settings.keys()
    return [name for name in _differences(baseline, condition) if name not in left_alone]


def _differences(first: Condition, second: Condition) -> list[str]:
    ours, theirs = _settings(first), _settings(second)
    return [
        name
        for name in ours | theirs
        if ours.get(name) != theirs.get(name) and not _same_in_force(name, first, second)
    ]


def _settings(condition: Condition) -> dict[str, str]:
    return {"shots": str(condition.name.shots)} | condition.name.settings


def _same_in_force(setting: str, first: Condition, second: Condition) -> bool:
    """Whether a setting that was typed differently came to the same, as `budget=13` and a default of 13."""
    if setting in ("budget", "verdicts", "verifier"):
        return bool(getattr(first, setting) == getattr(second, setting))
    if setting in _SELECTING and not (first.is_adaptive or second.is_adaptive):
        same_source = first.provenance.get("equations_from") == second.provenance.get("equations_from")
        return same_source and _ask_the_same(first, second)
    return False


def _ask_the_same(first: Condition, second: Condition) -> bool:
    if set(first.episodes["sample_id"]) != set(second.episodes["sample_id"]):
        return False
    ours, theirs = (
        dict(zip(one.scored["sample_id"], one.scored["equation"], strict=True)) for one in (first, second)
    )
    both = ours.keys() & theirs.keys()
    return bool(both) and all(ours[name] == theirs[name] for name in both)
