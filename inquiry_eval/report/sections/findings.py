"""The sentences that open the report. They claim no more than the tables' statistics do."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isclose

from inquiry_eval.analysis.horizon import horizon_ratio
from inquiry_eval.report.data.results import Condition
from inquiry_eval.report.data.setups import UNSET
from inquiry_eval.report.render.text import (
    counted,
    estimate_in_words,
    in_words,
    interval,
    p_value,
    percent,
    title_of,
)
from inquiry_eval.report.sections.glossary import FAILURES, REASONS
from inquiry_eval.report.sections.section import heading, with_accuracy
from inquiry_eval.report.stats.baselines import Contrast, Pairing
from inquiry_eval.report.stats.comparison import cautions, without_score
from inquiry_eval.report.stats.statistics import ALPHA

_MOST_NAMED = 3
_CAUTIONS = {
    "budget differs": "budget",
    "verifier differs": "verifier",
    "verdicts differ": "the cap on verdicts",
    "version differs": "task version",
}


@dataclass(frozen=True)
class Finding:
    heading: str
    """A model, and the settings that its runs here share."""
    paragraphs: list[str]


def findings(conditions: Sequence[Condition], pairing: Pairing) -> list[Finding]:
    groups = defaultdict(list)
    for one in conditions:
        groups[heading(one, with_examples=False)].append(one)
    found = []
    for title, group in groups.items():
        paragraphs = (
            _horizons(group, pairing),
            _best_guide(group, pairing),
            _python(group, pairing),
            _commonest_failure(group),
            _left_out(group),
        )
        found.append(Finding(title, [text for sentences in paragraphs if (text := " ".join(sentences))]))
    return found


def gap_notes(pairing: Pairing) -> list[str]:
    return [f"{one.name} is compared with nothing: {why}." for one, why in pairing.gaps.items()]


def _best_guide(group: list[Condition], pairing: Pairing) -> Iterator[str]:
    if not (runs := with_accuracy(group)):
        return
    top = max(one.accuracy.value for one in runs)
    best = [one for one in runs if isclose(one.accuracy.value, top)]
    contrasts = [one for one in pairing.contrasts if one.comparison.second in runs and not _is_of_python(one)]
    # Among equals, the one that has a baseline has more to tell.
    leader = next(
        (one for one in best if any(other.comparison.second is one for other in contrasts)), best[0]
    )
    solved = f"{percent(top)}% {interval(leader.accuracy)} of {counted(len(leader.equations), 'equation')}"
    if top == 0:
        yield f"No equation was solved, in {counted(sum(len(one.scored) for one in runs), 'episode')}."
        return
    if len(runs) == 1:
        yield f"Under {_called(leader)} it solved {solved}."
    elif len(best) == 1:
        yield f"The best guide in {len(runs)} runs was {_called(leader)}, which solved {solved}."
    else:
        yield f"Of {len(runs)} runs, {_some(best)} did equally well; {_called(leader)} solved {solved}."

    own = [one for one in contrasts if one.comparison.second is leader]
    rivals = [one for one in contrasts if one.comparison.first is leader]
    if own:
        for contrast in own:
            yield from _gain(f"Its gain over its baseline {contrast.comparison.first.name.variant}", contrast)
        if len(runs) > 2 and any(one.comparison.difference.value > 0 for one in own):
            yield "The best of several tends to look better than it is."
    elif rivals:
        nearest = max(rivals, key=lambda one: one.comparison.difference.value)
        rival = _called(nearest.comparison.second)
        yield from _gain(
            f"It is itself a baseline. The gain over it of {rival}, which came nearest,", nearest
        )
    elif leader in pairing.gaps:
        yield f"It is compared with nothing: {pairing.gaps[leader]}."
    elif len(runs) == 1:
        yield "No other guide was run with these settings, so there is no comparison."
    elif not any(_is_of_python(one) and one.comparison.second in runs for one in pairing.contrasts):
        yield "No other run here is measured against it."


def _gain(subject: str, contrast: Contrast) -> Iterator[str]:
    change, holm = contrast.comparison.difference, f"Holm p = {p_value(contrast.holm_p)}"
    if contrast.is_significant:
        verdict = f"which is significant ({holm})"
    elif contrast.holm_p < ALPHA:
        verdict = "which is not significant, since the interval includes zero"
    else:
        verdict = f"which is not significant ({holm})"
    yield f"{subject} is {percent(change.value, '+')} points {interval(change, '+')}, {verdict}."
    yield from _confounds(contrast.comparison.first, contrast.comparison.second)


def _confounds(baseline: Condition, condition: Condition) -> Iterator[str]:
    if others := [words for key, words in _CAUTIONS.items() if key in cautions(baseline, condition)]:
        yield f"The two also differ in {in_words(others)}."


def _python(group: list[Condition], pairing: Pairing) -> Iterator[str]:
    for contrast in pairing.contrasts:
        if _is_of_python(contrast) and contrast.comparison.second in group:
            yield from _gain(f"The Python tool's gain under {_called(contrast.comparison.first)}", contrast)


def _is_of_python(contrast: Contrast) -> bool:
    """Nothing else pairs a guide with itself."""
    return contrast.comparison.first.setup.guide == contrast.comparison.second.setup.guide


def _horizons(group: list[Condition], pairing: Pairing) -> Iterator[str]:
    if not (horizons := {one: one.horizon for one in group if one.horizon}):
        return
    others = len(horizons) - 1
    if others >= _MOST_NAMED:
        highest = max(horizons, key=lambda one: horizons[one].value or horizons[one].low)
        horizons = {highest: horizons[highest]}
    listed = [
        f"{estimate_in_words(horizon)} under {_called(one)} ({counted(horizon.equations, 'equation')})"
        for one, horizon in horizons.items()
    ]
    yield f"Its horizon, the level that it solves half of the time, is {in_words(listed)}."
    if others >= _MOST_NAMED:
        yield f"None of the other {others} runs has a higher estimate."
    for baseline, one in pairing.pairs:
        if one not in horizons or baseline.horizon is None:
            continue
        ratio = horizon_ratio(horizons[one], baseline.horizon)
        subject = f"The horizon under {_called(one)}, divided by that under {baseline.name.variant},"
        yield f"{subject} is {estimate_in_words(ratio)}."
        if ratio.low <= 1 <= ratio.high:
            yield "A ratio of 1, which would mean no difference, is not ruled out."
        else:
            yield "That rules out a ratio of 1, before any correction for multiple comparisons."
        if one.is_adaptive:
            yield from _confounds(baseline, one)
    for one in horizons:
        if one.is_adaptive and one in pairing.gaps:
            yield f"The run of {_called(one)} is compared with nothing: {pairing.gaps[one]}."


def _commonest_failure(group: list[Condition]) -> Iterator[str]:
    causes, reasons = Counter[str](), Counter[str]()
    for one in group:
        causes.update(cause for cause in one.scored["diagnosis"].tolist() if cause in FAILURES)
        reasons.update(reason for reason in one.scored["reason"].tolist() if reason in REASONS)
    if not causes:
        return
    most = max(causes.values())
    commonest = [cause for cause in FAILURES if causes[cause] == most]
    names = in_words(f"“{title_of(cause).lower()}”" for cause in commonest)
    failed = counted(causes.total(), "failed episode")
    if len(commonest) > 1:
        yield f"The commonest causes of failure were {names}, each in {most:,} of {failed}."
        return
    yield f"The commonest cause of failure, in {most:,} of {failed}, was {names}: {FAILURES[commonest[0]]}."
    if commonest == ["no_answer"] and reasons:
        reason, count = reasons.most_common(1)[0]
        yield f"In {count:,} of those, {REASONS[reason]}."
        caps = {one.sent.get("max_tokens", UNSET) for one in group}
        if reason == "cut_off" and UNSET not in caps:
            yield f"That limit, max_tokens, was {in_words(sorted(caps), 'or')}."


def _left_out(group: list[Condition]) -> Iterator[str]:
    if any(one.unscored for one in group):
        yield f"Left out, and not counted as wrong: {without_score(group)}."


def _called(condition: Condition) -> str:
    name = condition.name
    return f"{name.variant} with {name.examples}" if name.shots else name.variant


def _some(conditions: list[Condition]) -> str:
    return in_words(map(_called, conditions)) if len(conditions) <= _MOST_NAMED else str(len(conditions))
