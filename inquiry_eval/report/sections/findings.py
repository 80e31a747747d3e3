"""Writes the findings on each model. They claim no more than the tables' statistics do."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from inquiry_eval.errors import counted
from inquiry_eval.guides.built_in import FAIR_CONTROL
from inquiry_eval.report.data.identity import UNSET
from inquiry_eval.report.data.results import Condition
from inquiry_eval.report.sections.section import heading
from inquiry_eval.report.stats.baselines import Pairing, baseline_name, is_floor, is_guided, is_of_python
from inquiry_eval.report.stats.causes import FAILURES, REASONS, commonest_causes
from inquiry_eval.report.stats.caveats import caveats
from inquiry_eval.report.stats.comparison import Contrast
from inquiry_eval.report.stats.ranking import GUESSER, Ranking, figure_in_words, rank, standing
from inquiry_eval.report.text import estimate_in_words, in_words, interval, p_value, percent

_MOST_NAMED = 3


@dataclass(frozen=True)
class Finding:
    heading: str
    """A model, and the settings that its runs here share."""
    lead: str
    """The few sentences that are always shown."""
    cautions: list[str]
    more: list[str]


def by_model(conditions: Sequence[Condition]) -> dict[str, list[Condition]]:
    """The runs that each finding is about, under its heading."""
    groups = defaultdict(list)
    for one in conditions:
        groups[heading(one, with_examples=False)].append(one)
    return groups


def findings(conditions: Sequence[Condition], pairing: Pairing) -> list[Finding]:
    found = []
    for title, group in by_model(conditions).items():
        results, failures = list(_results(group, pairing)), list(_commonest_failure(group))
        warned = {one: caveats(one) for one in group}
        cautions = [
            f"Caution, {kind}: {_some([one for one in group if kind in warned[one]])}."
            for kind in dict.fromkeys(kind for own in warned.values() for kind in own)
        ]
        in_full = [f"Under {_called(one)}: {text}" for one, own in warned.items() for text in own.values()]
        more = [*results[1:], *failures[1:], *in_full]
        found.append(Finding(title, " ".join(results[:1] + failures[:1]), cautions, more))
    return found


def gap_notes(pairing: Pairing) -> list[str]:
    return [f"{one.name} has no baseline: {why}." for one, why in pairing.gaps.items()]


def _results(group: list[Condition], pairing: Pairing) -> Iterator[str]:
    """Yields the best guide's result with its main comparison, and then each further remark."""
    if not any(one.scored["correct"].any() for one in group):
        scored = sum(len(one.scored) for one in group)
        yield f"No equation was solved, in {counted(scored, 'episode')}." if scored else "Nothing was scored."
        return
    ranking = rank(group)
    top = max(map(standing, ranking.figures.values()))
    best = [one for one, figure in ranking.figures.items() if standing(figure) == top]
    contrasts = [one for one in pairing.contrasts if one.comparison.second in ranking.figures]
    of_guides = [one for one in contrasts if not (is_of_python(one.comparison) or is_floor(one.comparison))]
    # Among equals, the one that has a baseline has more to tell.
    leader = next((one for one in best if any(own.comparison.second is one for own in of_guides)), best[0])
    gains = [
        _gain(f"Its gain over {baseline_name(one.comparison)}", one)
        for one in of_guides
        if one.comparison.second is leader
    ]
    if not gains and (rivals := [one for one in of_guides if one.comparison.first is leader]):
        nearest = max(rivals, key=lambda one: standing(ranking.figures[one.comparison.second]))
        rival = _called(nearest.comparison.second)
        gains = [_gain(f"It is itself a baseline. The gain of {rival}, which came nearest,", nearest)]
    yield " ".join([_best(leader, best, ranking), *gains[:1]])
    yield from gains[1:]
    if (others := len(ranking.figures) - 1) > 1:
        ahead = ranking.lead_of(leader) or "none"
        yield f"Allowing for that choice, it is significantly ahead of {ahead} of the other {others}."
    if ranking.too_small:
        yield f"Not ranked, for having under half the equations: {_some(ranking.too_small)}."
    for one in contrasts:
        if is_of_python(one.comparison):
            yield _gain(f"The Python tool's gain under {_called(one.comparison.first)}", one)
        elif is_floor(one.comparison) and one.comparison.second is leader:
            yield _gain(f"Its gain over the floor, which {GUESSER} reaches from the verdicts alone,", one)
    yield from _missing_controls(leader, pairing)


def _best(leader: Condition, best: list[Condition], ranking: Ranking) -> str:
    figure, count = figure_in_words(ranking.figures[leader]), len(ranking.figures)
    equations = counted(ranking.shared or len(leader.equations), "equation")
    if 0 < ranking.shared < len(leader.equations):
        equations = f"the {equations} that all have"
    results = [] if leader.is_adaptive else [f"solved {figure} of {equations}"]
    if leader.horizon:
        results.append(
            f"has a horizon {'of ' if leader.horizon.value else ''}{figure_in_words(leader.horizon)}"
        )
    if count == 1:
        return f"Under {_called(leader)} it {in_words(results)}."
    if len(best) == 1:
        return f"The best guide in {count} runs was {_called(leader)}, which {in_words(results)}."
    return f"Of {count} runs, {_some(best)} did equally well; {_called(leader)} {in_words(results)}."


def _missing_controls(run: Condition, pairing: Pairing) -> Iterator[str]:
    if run in pairing.gaps:
        yield f"{_called(run)} has no baseline: {pairing.gaps[run]}."
    elif run.identity.model_id != GUESSER:
        own = [one.comparison for one in pairing.contrasts if one.comparison.second is run]
        if is_guided(run) and not any(one.first.identity.guide == FAIR_CONTROL for one in own):
            yield f"Measure it against {FAIR_CONTROL} to isolate the guidance."
        if run.verifier != "none" and not any(map(is_floor, own)):
            yield f"Verdicts reward guessing: run {GUESSER} under this guide to see the floor."


def _gain(subject: str, contrast: Contrast) -> str:
    compared = contrast.comparison
    if not compared.pairs and (ratio := compared.ratio):
        size = f"as a ratio of horizons is {estimate_in_words(ratio)}"
    else:
        size = f"is {percent(compared.difference.value, '+')} points {interval(compared.difference, '+')}"
    verdict = f"{'' if contrast.is_significant else 'not '}significant (Holm p = {p_value(contrast.holm_p)})"
    also = f" The two also differ in {in_words(compared.confounds)}." if compared.confounds else ""
    return f"{subject} {size}, which is {verdict}.{also}"


def _commonest_failure(group: list[Condition]) -> Iterator[str]:
    commonest, most, failed = commonest_causes(group)
    if not commonest:
        return
    share = f"{most:,} of {failed:,}{' each' if len(commonest) > 1 else ''}"
    yield f"In its commonest failure ({share}), {', or '.join(FAILURES[cause] for cause in commonest)}."
    reasons = Counter(
        reason for one in group for reason in one.scored["reason"].tolist() if reason in REASONS
    )
    if "no_answer" in commonest and reasons:
        reason, count = reasons.most_common(1)[0]
        caps = {one.sent.get("max_tokens", UNSET) for one in group}
        is_known = reason == "cut_off" and UNSET not in caps
        cap = f" That limit, max_tokens, was {in_words(sorted(caps), 'or')}." if is_known else ""
        yield f"In {count:,} of the episodes with no answer, {REASONS[reason]}.{cap}"


def _called(condition: Condition) -> str:
    name = condition.name
    return f"{name.variant} with {name.examples}" if name.shots else name.variant


def _some(runs: list[Condition]) -> str:
    return in_words(map(_called, runs)) if len(runs) <= _MOST_NAMED else f"{len(runs)} of the runs"
