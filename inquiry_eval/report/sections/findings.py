"""Writes the sentences that open the report. They claim no more than the tables' statistics do."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isclose

from inquiry_eval.guides.built_in import FAIR_CONTROL
from inquiry_eval.report.data.identity import UNSET
from inquiry_eval.report.data.results import Condition
from inquiry_eval.report.sections.glossary import FAILURES, REASONS
from inquiry_eval.report.sections.section import heading, with_accuracy
from inquiry_eval.report.stats.baselines import (
    GUESSER,
    Pairing,
    baseline_name,
    is_floor,
    is_guided,
    is_of_python,
)
from inquiry_eval.report.stats.caveats import caveats
from inquiry_eval.report.stats.comparison import Contrast, Ranking, rank
from inquiry_eval.report.text import (
    counted,
    estimate_in_words,
    horizon_in_words,
    in_words,
    interval,
    p_value,
    percent,
    title_of,
)

_MOST_NAMED = 3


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
            _caveats(group),
            _commonest_failure(group),
        )
        found.append(Finding(title, [text for sentences in paragraphs if (text := " ".join(sentences))]))
    return found


def gap_notes(pairing: Pairing) -> list[str]:
    return [f"{one.name} is compared with nothing: {why}." for one, why in pairing.gaps.items()]


def _best_guide(group: list[Condition], pairing: Pairing) -> Iterator[str]:
    if not (runs := with_accuracy(group)):
        return
    if not any(one.accuracy.value for one in runs):
        yield f"No equation was solved, in {counted(sum(len(one.scored) for one in runs), 'episode')}."
        return
    ranking = rank(runs)
    top = max(ranking.figures.values())
    best = [one for one, figure in ranking.figures.items() if isclose(figure, top)]
    contrasts = [one for one in pairing.contrasts if one.comparison.second in runs and one.comparison.pairs]
    of_guides = [one for one in contrasts if not (is_of_python(one.comparison) or is_floor(one.comparison))]
    # Among equals, the one that has a baseline has more to tell.
    leader = next(
        (one for one in best if any(other.comparison.second is one for other in of_guides)), best[0]
    )
    accuracy, count = leader.accuracy, len(ranking.figures)
    solved = (
        f"{percent(accuracy.value)}% {interval(accuracy)} of {counted(len(leader.equations), 'equation')}"
    )
    if count == 1:
        yield f"Under {_called(leader)} it solved {solved}."
    elif len(best) == 1:
        yield f"The best guide in {count} runs was {_called(leader)}, which solved {solved}."
    else:
        yield f"Of {count} runs, {_some(best)} did equally well; {_called(leader)} solved {solved}."
    yield from _lead(leader, ranking)

    own = [one for one in of_guides if one.comparison.second is leader]
    rivals = [one for one in of_guides if one.comparison.first is leader]
    if own:
        for contrast in own:
            yield from _gain(f"Its gain over its baseline {baseline_name(contrast.comparison)}", contrast)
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
    for contrast in contrasts:
        if is_floor(contrast.comparison) and contrast.comparison.second is leader:
            floor = percent(contrast.comparison.accuracies[0].value)
            yield f"The floor is {floor}%, which {GUESSER} solves from the verdicts alone."
            yield from _gain("The gain over that", contrast)
    yield from _missing_controls(leader, pairing)


def _lead(leader: Condition, ranking: Ranking) -> Iterator[str]:
    """Says how far the first place can be trusted, since the best of many equals looks better than it is."""
    if (others := len(ranking.figures) - 1) > 1:
        ahead = len(ranking.behind(leader)) or "none"
        yield f"Allowing for that choice, it is significantly ahead of {ahead} of the other {others}."
    if ranking.too_small:
        yield f"Not ranked, for having under half the equations: {_some(ranking.too_small)}."


def _missing_controls(run: Condition, pairing: Pairing) -> Iterator[str]:
    if run in pairing.gaps or run.identity.model_id == GUESSER:
        return
    own = [one.comparison for one in pairing.contrasts if one.comparison.second is run]
    if is_guided(run) and not any(one.first.identity.guide == FAIR_CONTROL for one in own):
        yield f"Measure it against {FAIR_CONTROL} to isolate the guidance."
    if run.verifier != "none" and not any(map(is_floor, own)):
        yield f"Verdicts reward guessing: run {GUESSER} under this guide to see the floor."


def _gain(subject: str, contrast: Contrast) -> Iterator[str]:
    change = contrast.comparison.difference
    points = f"{percent(change.value, '+')} points {interval(change, '+')}"
    yield f"{subject} is {points}, which is {_verdict(contrast)}."
    yield from _confounds(contrast)


def _verdict(contrast: Contrast) -> str:
    return f"{'' if contrast.is_significant else 'not '}significant (Holm p = {p_value(contrast.holm_p)})"


def _confounds(contrast: Contrast) -> Iterator[str]:
    if confounds := contrast.comparison.confounds:
        yield f"The two also differ in {in_words(confounds)}."


def _python(group: list[Condition], pairing: Pairing) -> Iterator[str]:
    for contrast in pairing.contrasts:
        compared = contrast.comparison
        if is_of_python(compared) and compared.second in group and compared.pairs:
            yield from _gain(f"The Python tool's gain under {_called(compared.first)}", contrast)


def _horizons(group: list[Condition], pairing: Pairing) -> Iterator[str]:
    if not (horizons := {one: one.horizon for one in group if one.horizon}):
        return
    others = len(horizons) - 1
    if others >= _MOST_NAMED:
        highest = max(horizons, key=lambda one: horizons[one].standing)
        horizons = {highest: horizons[highest]}
    listed = [f"{horizon_in_words(horizon)} under {_called(one)}" for one, horizon in horizons.items()]
    yield f"Its horizon, the level that it solves half of the time, is {in_words(listed)}."
    if others >= _MOST_NAMED:
        yield f"None of the other {others} runs has a higher estimate."
        if highest.is_adaptive:  # runs on fixed levels are ranked by accuracy, in the next paragraph
            yield from _lead(highest, rank(group))
    for contrast in pairing.contrasts:
        compared = contrast.comparison
        if compared.second in horizons and compared.ratio:
            run, baseline = _called(compared.second), baseline_name(compared)
            subject = f"The horizon under {run}, divided by that under {baseline},"
            paired = ", paired by equation," if compared.pairs else ""
            yield f"{subject} is {estimate_in_words(compared.ratio)}."
            yield f"The difference{paired} is {_verdict(contrast)}."
            yield from _confounds(contrast)
    for one in horizons:
        if one.is_adaptive and one in pairing.gaps:
            yield f"The run of {_called(one)} is compared with nothing: {pairing.gaps[one]}."
        elif one.is_adaptive:
            yield from _missing_controls(one, pairing)


def _caveats(group: list[Condition]) -> Iterator[str]:
    """Gives the caveats of a few runs in full. Of many it names the runs, and the tables have the rest."""
    found = {one: caveats(one) for one in group}
    for kind in dict.fromkeys(kind for own in found.values() for kind in own):
        runs = [one for one in group if kind in found[one]]
        if len(runs) > _MOST_NAMED:
            yield f"Caution, {kind}: {in_words(map(_called, runs))}."
        else:
            yield from (f"Under {_called(one)}: {found[one][kind]}" for one in runs)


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


def _called(condition: Condition) -> str:
    name = condition.name
    return f"{name.variant} with {name.examples}" if name.shots else name.variant


def _some(conditions: list[Condition]) -> str:
    return (
        in_words(map(_called, conditions)) if len(conditions) <= _MOST_NAMED else f"{len(conditions)} of them"
    )
