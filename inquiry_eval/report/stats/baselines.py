"""Which condition each one is measured against, and why some have none."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from inquiry_eval.errors import InquiryError, unknown
from inquiry_eval.guides.built_in import PAPER_GUIDES
from inquiry_eval.report.data.results import Condition, in_order
from inquiry_eval.report.data.setups import PYTHON_SETTINGS
from inquiry_eval.report.render.text import in_words
from inquiry_eval.report.stats.comparison import Comparison, compare
from inquiry_eval.report.stats.statistics import ALPHA, holm

_PAPERS_BASELINE, _VERIFIED_BASELINE, _FULL_GUIDE = "il", "il_ver", "gil"
# A baseline that leaves one of these at its default is still the baseline of a guide that sets it.
_GUIDES_OWN = ("schedule", "options", "verdicts")
_SELECTING = ("equations", "variables", "count", "levels", "split", "naming")


@dataclass(frozen=True)
class Contrast:
    """A comparison with a baseline, among all those of a report."""

    comparison: Comparison
    holm_p: float

    @property
    def is_significant(self) -> bool:
        change = self.comparison.difference
        return self.holm_p < ALPHA and not change.low <= 0 <= change.high


@dataclass(frozen=True)
class Pairing:
    pairs: list[tuple[Condition, Condition]] = field(default_factory=list)
    """A baseline, and the condition that is measured against it."""
    contrasts: list[Contrast] = field(default_factory=list)
    """For the pairs that have scored equations in common, and are not adaptive."""
    gaps: dict[Condition, str] = field(default_factory=dict)
    """Why a condition is compared with nothing."""


def pair_up(conditions: Sequence[Condition], chosen: Sequence[str] = ()) -> Pairing:
    """`chosen` holds `BASELINE` or `GUIDE=BASELINE`."""
    by_guide = _read(chosen, list(dict.fromkeys(one.setup.guide for one in in_order(conditions))))
    pairs, gaps = [], {}
    for condition in conditions:
        guide = condition.setup.guide
        peers = [one for one in conditions if one.name.model == condition.name.model]
        wanted = by_guide.get(guide) or by_guide.get("") or _usual(condition, peers)
        wanted = [name for name in wanted if name != guide]
        baselines = [one for name in wanted for one in _nearest(condition, name, peers)]
        baselines += _without_python(condition, peers)
        if wanted and not baselines:
            gaps[condition] = _why_unpaired(condition, wanted, peers)
        pairs += [(baseline, condition) for baseline in baselines]

    comparisons = []
    for baseline, condition in pairs:
        if not chosen:
            gaps.pop(baseline, None)  # it was run to be a baseline, and needs none of its own
        if condition.is_adaptive:
            continue
        if (comparison := compare(baseline, condition)).pairs:
            comparisons.append(comparison)
        else:
            gaps[condition] = f"no equation is scored both in it and under {baseline.name.variant}"
    adjusted = holm([one.p_value for one in comparisons])
    return Pairing(pairs, list(map(Contrast, comparisons, adjusted)), gaps)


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
    guide = condition.setup.guide
    if guide == _FULL_GUIDE:
        return [_PAPERS_BASELINE, _VERIFIED_BASELINE]
    if guide in PAPER_GUIDES:
        return [_PAPERS_BASELINE]
    if _nearest(condition, _FULL_GUIDE, peers):
        return [_FULL_GUIDE]
    if _nearest(condition, _PAPERS_BASELINE, peers):
        return [_PAPERS_BASELINE]
    return [_FULL_GUIDE, _PAPERS_BASELINE]


def _nearest(condition: Condition, guide: str, peers: Sequence[Condition]) -> list[Condition]:
    """The runs of that guide in which the same settings were in force, and of those the ones typed alike."""
    fitting = {
        one: (len(_differences(one, condition)), len(_settings(one).items() ^ _settings(condition).items()))
        for one in peers
        if one.setup.guide == guide and not _obstacles(one, condition)
    }
    return [one for one, distance in fitting.items() if distance == min(fitting.values())]


def _without_python(condition: Condition, peers: Sequence[Condition]) -> list[Condition]:
    """For a run with the Python tool, the same run without it."""
    if "python" not in condition.setup.task:
        return []
    return [
        one
        for one in peers
        if one.setup.guide == condition.setup.guide
        and "python" not in one.setup.task
        and set(_differences(one, condition)) <= set(PYTHON_SETTINGS)
    ]


def _why_unpaired(condition: Condition, wanted: list[str], peers: Sequence[Condition]) -> str:
    candidates = [one for one in peers if one.setup.guide in wanted]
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
    left_alone = {*_GUIDES_OWN, *condition.setup.roles} - baseline.name.settings.keys()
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
