"""Two conditions, paired by equation."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import fmean

from inquiry_eval.errors import InquiryError
from inquiry_eval.report.episodes import STATUSES
from inquiry_eval.report.logs import Logs
from inquiry_eval.report.results import Condition, read_results
from inquiry_eval.report.statistics import Estimate, difference, mcnemar, proportion
from inquiry_eval.report.text import counted, one_line

_MOST_LISTED = 12


@dataclass(frozen=True)
class Pair:
    """One equation, with as many attempts on either side."""

    sample_id: str
    equation: str
    structure: str
    first: list[float]
    second: list[float]

    @property
    def change(self) -> float:
        return (sum(self.second) - sum(self.first)) / len(self.first)


@dataclass(frozen=True)
class Comparison:
    first: Condition
    second: Condition
    pairs: list[Pair]
    warnings: dict[str, str]
    """Sentences, each under a few words that stand for it in a table."""

    @property
    def accuracies(self) -> tuple[Estimate, Estimate]:
        return (
            proportion([fmean(pair.first) for pair in self.pairs], self.structures),
            proportion([fmean(pair.second) for pair in self.pairs], self.structures),
        )

    @property
    def difference(self) -> Estimate:
        return difference([pair.change for pair in self.pairs], self.structures)

    @property
    def structures(self) -> list[str]:
        return [pair.structure for pair in self.pairs]

    @property
    def gained(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.change > 0]

    @property
    def lost(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.change < 0]

    @property
    def p_value(self) -> float:
        return mcnemar(len(self.gained), len(self.lost))


def one_condition(logs: Logs) -> tuple[Condition, list[str]]:
    results = read_results(logs)
    if len(results.conditions) > 1:
        lines = [f"  {one.name}: {one.runs[-1].location}" for one in results.conditions]
        lines[_MOST_LISTED:] = ["  …"] * (len(lines) > _MOST_LISTED)
        problem = (
            f"{logs} holds {len(results.conditions)} runs that differ. Name one log, or use inquiry report."
        )
        raise InquiryError("\n".join(map(one_line, [problem, *lines])))
    return results.conditions[0], results.notes


def compare(first: Condition, second: Condition) -> Comparison:
    repeated = _repeated_keys(first) | _repeated_keys(second)
    ours, theirs = _attempts(first, repeated), _attempts(second, repeated)
    pairs, spare = [], 0
    for key in sorted(ours.keys() & theirs.keys(), key=lambda key: ours[key][0][0]):
        # With more attempts on one side, that side would seem ahead on more equations by chance alone.
        both = list(zip(ours[key], theirs[key], strict=False))
        spare += abs(len(ours[key]) - len(theirs[key]))
        name, structure, _ = ours[key][0]
        pairs.append(Pair(name, key[0], structure, [a[2] for a, _ in both], [b[2] for _, b in both]))

    warnings = _design_warnings(first, second)
    if ours.keys() != theirs.keys():
        warnings["equations differ"] = (
            f"The runs differ in equations: {len(ours) - len(pairs):,} are scored only in A and "
            f"{len(theirs) - len(pairs):,} only in B. Only the {len(pairs):,} in both are compared."
        )
    if spare:
        warnings["epochs differ"] = (
            "The runs differ in epochs. Each equation is compared on as many attempts as both have, which "
            f"leaves out {counted(spare, 'episode')}."
        )
    if unscored := [
        f"{side} has {_unscored(one)}" for side, one in (("A", first), ("B", second)) if one.unscored
    ]:
        warnings["episodes missing"] = f"{'; '.join(unscored)}. These are left out, not counted as wrong."
    return Comparison(first, second, pairs, warnings)


def _repeated_keys(condition: Condition) -> set[str]:
    known = condition.episodes.dropna(subset="equation_key").drop_duplicates("sample_id")
    return {key for key, count in Counter(known["equation_key"]).items() if count > 1}


def _attempts(
    condition: Condition, repeated: set[str]
) -> dict[tuple[str, str], list[tuple[str, str, float]]]:
    """For each equation, the sample id, structure and result of each attempt, by run and then by epoch."""
    found = defaultdict(list)
    columns = (
        condition.scored[name].tolist() for name in ("equation_key", "sample_id", "structure", "correct")
    )
    for key, name, structure, correct in zip(*columns, strict=True):
        found[key, name if key in repeated else ""].append((name, structure, correct))
    return found


def _design_warnings(first: Condition, second: Condition) -> dict[str, str]:
    warnings = {}
    sizes = sorted(first.budget.keys() & second.budget.keys(), key=int)
    if not sizes or any(first.budget[size] != second.budget[size] for size in sizes):
        warnings["budget differs"] = (
            f"The runs differ in budget. The most observations are {_budget(first)} in A, and "
            f"{_budget(second)} in B."
        )
    if first.verifier != second.verifier:
        warnings["verifier differs"] = (
            f"The runs differ in verifier: {first.verifier} in A, and {second.verifier} in B."
        )
    if first.setup.version != second.setup.version:
        warnings["version differs"] = "The runs differ in task version, so the benchmark itself has changed."
    return warnings


def _budget(condition: Condition) -> str:
    sizes = sorted(condition.budget, key=int)
    return f"{'/'.join(str(condition.budget[size]) for size in sizes)} at {'/'.join(sizes)} inputs"


def _unscored(condition: Condition) -> str:
    counts = Counter(condition.episodes["status"])
    words = {status: "errored" if status == "error" else status for status in STATUSES[1:]}
    return " and ".join(counted(counts[key], f"{word} episode") for key, word in words.items() if counts[key])
