"""Ranks runs, and says which of the gaps between them are real."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb
from statistics import fmean

from inquiry_eval.analysis.horizon import Horizon
from inquiry_eval.errors import counted
from inquiry_eval.report.data.identity import listed
from inquiry_eval.report.data.results import Condition, in_order
from inquiry_eval.report.stats.cohorts import cohort_proportion
from inquiry_eval.report.stats.comparison import Comparison, Contrast, corrected
from inquiry_eval.report.stats.statistics import Interval
from inquiry_eval.report.text import horizon_in_words, in_words, interval, percent

GUESSER, IDEAL, REFERENCE = "inquiry/guesser", "inquiry/ideal", "inquiry/"
_FEWEST_FOR_A_HORIZON = 16  # an adaptive run that is left to finish has at least this many equations

Figure = Interval | Horizon


@dataclass(frozen=True)
class Ranking:
    figures: dict[Condition, Figure]
    """Best first: the accuracy on the equations that all share or, if any run is adaptive, the horizon."""
    shared: int
    """How many equations that is. If it is 0, each figure is over the run's own."""
    too_small: list[Condition]
    """Runs with under half the equations of the largest, such as trials. They take no place."""

    def lead_of(self, leader: Condition) -> int:
        """How many runs the leader is significantly ahead of. Counting every pair allows for picking it."""
        own = [Comparison(one, leader) for one in self.figures if one is not leader]
        return sum(one.winner is leader for one in corrected(own, among=comb(len(self.figures), 2)))


@dataclass(frozen=True)
class Leaderboard:
    """A ranking, with a test of every pair in it."""

    title: str
    ranking: Ranking
    names: dict[Condition, str]
    contrasts: dict[tuple[Condition, Condition], Contrast]
    """By the higher run and then the lower."""

    def places_behind(self, run: Condition) -> list[int]:
        """The places, from 1, of the runs lower down that are significantly worse than this one."""
        tests = (self.contrasts.get((run, other)) for other in self.ranking.figures)
        return [place for place, one in enumerate(tests, 1) if one and one.winner is run]

    @property
    def basis(self) -> str:
        ranking = self.ranking
        if any(isinstance(one, Horizon) for one in ranking.figures.values()):
            return "Horizon"
        equations = counted(ranking.shared, "equation") if ranking.shared else "its own equations"
        return f"Accuracy (%) on {equations}"

    @property
    def verdict(self) -> str:
        """Says whether the best model is clearly so, and which gaps are real."""
        runs, said = list(self.ranking.figures), []
        pairs, real = comb(len(runs), 2), {run: self.places_behind(run) for run in runs}
        best, *others = [one for one in runs if not role_of(one)] or runs
        if others and all(runs.index(one) + 1 in real[best] for one in others):
            said.append(f"{self.names[best]} is clearly best.")
        elif others and any(real.values()):
            said.append("None is clearly best.")
        if 0 < sum(map(len, real.values())) == pairs:
            said.append("Every gap is real.")
        elif gaps := [
            f"{place} is ahead of {_spans(own)}" for place, own in enumerate(real.values(), 1) if own
        ]:
            said.append(f"Real gaps, by place: {'; '.join(gaps)}. The rest could be chance.")
        else:
            said.append("No gap is larger than chance could give." if self.contrasts else "No gap is tested.")
        if untested := pairs - len(self.contrasts):
            said.append(f"No equation is shared by {counted(untested, 'pair')} of runs.")
        if trials := [self.names[one] for one in self.ranking.too_small]:
            said.append(f"Not ranked, for having under half the equations: {in_words(trials)}.")
        return " ".join(said)


def rank(runs: Iterable[Condition]) -> Ranking:
    """Ranks models or guides on one set of equations."""
    runs = [one for one in runs if len(one.scored)]
    # A reference learner is cheap, and its long run must not turn the models' runs into trials.
    most = max((len(one.attempts) for one in [one for one in runs if not role_of(one)] or runs), default=0)
    full = [
        one
        for one in runs
        # An adaptive run stops early when its result is plain, so it may be small and yet no trial.
        if 2 * len(one.attempts) >= most or (one.is_adaptive and len(one.attempts) >= _FEWEST_FOR_A_HORIZON)
    ]
    figures: dict[Condition, Figure]
    if any(one.is_adaptive for one in full):
        shared, figures = [], {one: one.horizon for one in full if one.horizon}
    else:
        shared = [key for one in full[:1] for key in one.attempts if all(key in to.attempts for to in full)]
        figures = {one: _accuracy_on(one, shared) for one in full}
    best_first = sorted(figures.items(), key=lambda entry: -standing(entry[1]))
    return Ranking(dict(best_first), len(shared), [one for one in runs if one not in full])


def standing(figure: Figure) -> float:
    return figure.standing if isinstance(figure, Horizon) else round(figure.value, 12)


def figure_in_words(figure: Figure) -> str:
    if isinstance(figure, Horizon):
        return horizon_in_words(figure)
    return f"{percent(figure.value)}% {interval(figure)}"


def role_of(run: Condition) -> str:
    """What a reference learner stands for among models, or nothing for a model."""
    model = run.identity.model_id
    # With no finite family to reason over, as on a ladder, the ideal learner is no ceiling.
    if model == IDEAL and run.has("candidates"):
        return "ceiling"
    return "floor" if model == GUESSER else "reference learner" if model.startswith(REFERENCE) else ""


def leaderboards(conditions: Sequence[Condition]) -> list[Leaderboard]:
    """One for each setting that two or more models share. Their decoding may differ, and is named."""

    def setting(run: Condition) -> Hashable:
        one = run.identity
        return one.guide, one.shots, listed(one.task), listed(one.roles), one.version, one.fingerprint

    groups = [own for own in _grouped(conditions, setting) if len({one.name.model for one in own}) > 1]
    return _tested(sorted(groups, key=lambda own: (listed(own[0].identity.task), own[0].name.shots)))


def runs_side_by_side(conditions: Sequence[Condition]) -> list[Leaderboard]:
    """One for each set of equations, whatever else the runs differ in."""
    return _tested(_grouped(conditions, lambda one: one.identity.task.get("equations")))


def _grouped(conditions: Sequence[Condition], key: Callable[[Condition], Hashable]) -> list[list[Condition]]:
    groups = defaultdict(list)
    for one in in_order(conditions):
        if len(one.scored):
            groups[key(one)].append(one)
    return list(groups.values())


def _tested(groups: list[list[Condition]]) -> list[Leaderboard]:
    """Ranks each group. The pairs of all the groups are corrected together, since a reader looks at all."""
    rankings = list(map(rank, groups))
    pairs = [Comparison(low, high) for one in rankings for high, low in combinations(one.figures, 2)]
    tests = {(one.comparison.second, one.comparison.first): one for one in corrected(pairs)}
    boards: list[Leaderboard] = []
    for group, ranking in zip(groups, rankings, strict=True):
        parts = {run: _parts_of_name(run) for run in group}
        common = [part for part in parts[group[0]] if all(part in own for own in parts.values())]
        names = {run: ", ".join(one for one in own if one not in common) for run, own in parts.items()}
        title = ", ".join(common) or "All runs"
        if any(one.title == title for one in boards):
            title += f" ({len(boards) + 1})"
        own = {pair: one for pair, one in tests.items() if pair[0] in group}
        boards.append(Leaderboard(title, ranking, {run: names[run] or "default" for run in group}, own))
    return boards


def _parts_of_name(run: Condition) -> list[str]:
    name = run.name
    return [name.model, name.guide, *filter(None, [name.examples]), *map("=".join, name.shown.items())]


def _spans(places: list[int]) -> str:
    """Writes rising numbers as `3 and 5`, or as `3 to 7` if there are three or more and none is missing."""
    is_whole = 2 < len(places) == places[-1] - places[0] + 1
    return f"{places[0]} to {places[-1]}" if is_whole else in_words(map(str, places))


def _accuracy_on(run: Condition, keys: Sequence[tuple[str, str]]) -> Interval:
    if len(keys) in (0, len(run.attempts)):
        return run.accuracy
    names, _, structures, results = zip(*(run.attempts[key] for key in keys), strict=True)
    return cohort_proportion(list(map(fmean, results)), structures, run.people(names))
