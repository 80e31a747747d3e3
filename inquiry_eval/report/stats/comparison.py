"""Compares two runs, and corrects many comparisons for their number."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from inquiry_eval.analysis.horizon import Estimate, equal_horizons_p, horizon_ratio
from inquiry_eval.errors import counted
from inquiry_eval.report.data.results import Condition
from inquiry_eval.report.stats.cohorts import Spread, cohort_difference, cohort_proportion
from inquiry_eval.report.stats.statistics import ALPHA, Interval, difference, holm, sign_flip_p

_MOST_SIZES = 6


class Pair(NamedTuple):
    """One equation, with as many attempts on either side unless a side is a cohort."""

    sample_id: str
    equation: str
    structure: str
    first: list[float]
    second: list[float]

    @property
    def change(self) -> float:
        ours, theirs = len(self.first), len(self.second)
        return (sum(self.second) * ours - sum(self.first) * theirs) / (ours * theirs)


@dataclass(frozen=True)
class Comparison:
    """The second run measured against the first: equation by equation if it can be, and else by horizon."""

    first: Condition
    second: Condition

    @cached_property
    def pairs(self) -> list[Pair]:
        """The equations scored in both. An adaptive run chose its own by its results, so it pairs none."""
        if self.is_adaptive:
            return []
        pairs = []
        for key, (name, equation, structure, ours) in self.first.attempts.items():
            if other := self.second.attempts.get(key):
                # The exact test needs the two sides to be alike under chance, so it drops spare attempts.
                count = None if self.people else min(len(ours), len(other.results))
                pairs.append(Pair(name, equation, structure, ours[:count], other.results[:count]))
        return sorted(pairs, key=lambda pair: pair.sample_id)

    @cached_property
    def people(self) -> dict[Condition, Spread]:
        """For each side that is a cohort, the spread of its people on the equations that both have."""
        shared = self.first.attempts.keys() & self.second.attempts.keys()
        spreads = {
            run: run.people(run.attempts[key].id for key in shared) for run in (self.first, self.second)
        }
        return {run: spread for run, spread in spreads.items() if spread}

    @property
    def is_adaptive(self) -> bool:
        return self.first.is_adaptive or self.second.is_adaptive

    @cached_property
    def p_value(self) -> float | None:
        """The one test of this comparison, or None if the runs have nothing to be compared on."""
        if self.pairs and self.people:
            return self._with_people[1]
        if self.pairs:
            return sign_flip_p([pair.change for pair in self.pairs], self.structures)
        if self.first.horizon and self.second.horizon:
            return equal_horizons_p(self.first.horizon, self.second.horizon)
        return None

    @cached_property
    def ratio(self) -> Estimate | None:
        """The second horizon over the first, if both ran on a ladder."""
        if self.first.horizon and self.second.horizon:
            return horizon_ratio(self.second.horizon, self.first.horizon)
        return None

    @property
    def accuracies(self) -> tuple[Interval, Interval]:
        first, second = (
            [fmean(pair.first) for pair in self.pairs],
            [fmean(pair.second) for pair in self.pairs],
        )
        return (
            cohort_proportion(first, self.structures, self.people.get(self.first)),
            cohort_proportion(second, self.structures, self.people.get(self.second)),
        )

    @cached_property
    def difference(self) -> Interval:
        if self.pairs and self.people:
            return self._with_people[0]
        return difference([pair.change for pair in self.pairs], self.structures)

    @cached_property
    def _with_people(self) -> tuple[Interval, float]:
        changes = [pair.change for pair in self.pairs]
        return cohort_difference(changes, self.structures, [*self.people.values()])

    @property
    def structures(self) -> list[str]:
        return [pair.structure for pair in self.pairs]

    @property
    def gained(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.change > 0]

    @property
    def lost(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.change < 0]

    @cached_property
    def confounds(self) -> dict[str, str]:
        """Each way in which the two runs' terms differ, other than guidance, with a sentence on it."""
        return _confounds(self.first, self.second)

    @property
    def left_out(self) -> dict[str, str]:
        """What the pairing leaves out, each with a sentence on it."""
        if not self.pairs:
            return {}
        ours, theirs, found = self.first.attempts, self.second.attempts, {}
        if ours.keys() != theirs.keys():
            both = len(self.pairs)
            found["equations"] = (
                f"The runs differ in equations: {len(ours) - both:,} are scored only in A and "
                f"{len(theirs) - both:,} only in B. Only the {both:,} in both are compared."
            )
        spare = sum(abs(len(ours[key].results) - len(theirs[key].results)) for key in ours.keys() & theirs)
        if spare and not self.people:
            found["epochs"] = (
                "The runs differ in epochs. Each equation is compared on as many attempts as both have, "
                f"which leaves out {counted(spare, 'episode')}."
            )
        return found


@dataclass(frozen=True)
class Contrast:
    """A comparison that is one of several, with its p-value corrected for their number."""

    comparison: Comparison
    holm_p: float

    @property
    def is_significant(self) -> bool:
        return self.holm_p < ALPHA

    @property
    def winner(self) -> Condition | None:
        """The better run, if the difference is significant."""
        compared = self.comparison
        first, second = compared.first, compared.second
        if not self.is_significant:
            return None
        if first.horizon and second.horizon and not compared.pairs:
            return second if second.horizon.best > first.horizon.best else first
        return second if sum(pair.change for pair in compared.pairs) > 0 else first


def corrected(comparisons: Sequence[Comparison], among: int = 0) -> list[Contrast]:
    """Those that can be tested, with Holm's correction over all of them, or over `among` if that is more."""
    tested = [(one, one.p_value) for one in comparisons if one.p_value is not None]
    untested = [1.0] * (among - len(tested))
    return list(map(Contrast, (one for one, _ in tested), holm([p for _, p in tested] + untested)))


def _confounds(first: Condition, second: Condition) -> dict[str, str]:
    found = {}
    ladders = [one.identity.task.get("equations") for one in (first, second)]
    if first.horizon and second.horizon and ladders[0] != ladders[1]:
        found["ladder"] = (
            f"The runs differ in ladder: {ladders[0]} in A, and {ladders[1]} in B. A level is not as hard on "
            "both, so the ratio of horizons does not compare the learners."
        )
    if _caps_differ(first.budget, second.budget):
        found["observations"] = (
            f"The runs differ in observations: at most {caps_in_words(first.budget)} in A, and "
            f"{caps_in_words(second.budget)} in B."
        )
    if first.verifier != second.verifier:
        found["verdicts"] = (
            f"The runs differ in verdicts. The verifier is {first.verifier} in A, and {second.verifier} in B."
        )
    if "none" not in (first.verifier, second.verifier) and _caps_differ(first.verdicts, second.verdicts):
        found["number of verdicts"] = (
            f"The runs differ in their caps on verdicts: {caps_in_words(first.verdicts)} in A, and "
            f"{caps_in_words(second.verdicts)} in B. The argument verdicts=N sets the cap."
        )
    told = [one.provenance.get("told_the_form") for one in (first, second)]
    if None not in told and told[0] != told[1]:
        found["knowledge of the form"] = (
            f"The runs differ in knowledge of the form: only {'A' if told[0] else 'B'} is told which "
            "operators and numbers an equation can hold."
        )
    elif None in told and first.identity.guide != second.identity.guide and not first.horizon:
        # On a ladder every guide is told the form.
        found["perhaps knowledge of the form"] = (
            "The runs may differ in knowledge of the form, since a log does not record whether its learner "
            "was told which operators and numbers an equation can hold."
        )
    if first.identity.version != second.identity.version:
        found["task version"] = "The runs differ in task version, so the benchmark itself has changed."
    return found


def caps_in_words(caps: Mapping[str, int]) -> str:
    """Writes the caps for each size of equation, as in `13/17 at 3/4 inputs`, or `6/7 at levels 1/2`."""
    sizes = sorted(caps, key=lambda size: int(size.removeprefix("level ")))
    if len(sizes) > _MOST_SIZES:
        least, most = (caps_in_words({size: caps[size]}) for size in (sizes[0], sizes[-1]))
        return f"from {least} to {most}"
    counts = "/".join(str(caps[size]) for size in sizes)
    if sizes[0].startswith("level "):
        return f"{counts} at level {'/'.join(size.removeprefix('level ') for size in sizes)}"
    return f"{counts} at {'/'.join(sizes)} inputs"


def _caps_differ(first: Mapping[str, int], second: Mapping[str, int]) -> bool:
    """Whether the caps differ at a size that both runs have."""
    return any(first[size] != second[size] for size in first.keys() & second.keys())
