"""Two conditions, paired by equation."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from inquiry_eval.errors import InquiryError
from inquiry_eval.report.data.logs import Logs
from inquiry_eval.report.data.results import Condition, read_results
from inquiry_eval.report.render.text import counted, in_words, one_line
from inquiry_eval.report.stats.statistics import Interval, difference, mcnemar, proportion

_MOST_LISTED = 12
_MOST_SIZES = 6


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
    def accuracies(self) -> tuple[Interval, Interval]:
        return (
            proportion([fmean(pair.first) for pair in self.pairs], self.structures),
            proportion([fmean(pair.second) for pair in self.pairs], self.structures),
        )

    @cached_property
    def difference(self) -> Interval:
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
        lines = [f"  {one.name}: {one.logs[-1].location}" for one in results.conditions[:_MOST_LISTED]]
        if len(results.conditions) > _MOST_LISTED:
            lines.append("  …")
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

    warnings = cautions(first, second)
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
    return Comparison(first, second, pairs, warnings)


def _repeated_keys(condition: Condition) -> set[str]:
    names, keys = (condition.episodes[name].tolist() for name in ("sample_id", "equation_key"))
    counts = Counter(key for _, key in set(zip(names, keys, strict=True)) if key is not None)
    return {key for key, count in counts.items() if count > 1}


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


def cautions(first: Condition, second: Condition) -> dict[str, str]:
    """What else might explain a difference between two runs, whether or not they are paired."""
    warnings = {}
    ours, theirs = (one.setup.task.get("equations") for one in (first, second))
    if first.horizon and second.horizon and ours != theirs:
        warnings["ladders differ"] = (
            f"The runs differ in ladder: {ours} in A, and {theirs} in B. A level is not as hard on both, so "
            "the ratio of horizons does not compare the learners."
        )
    if _caps_differ(first.budget, second.budget):
        warnings["budget differs"] = (
            f"The runs differ in budget. The most observations are {caps_in_words(first.budget)} in A, and "
            f"{caps_in_words(second.budget)} in B."
        )
    if first.verifier != second.verifier:
        warnings["verifier differs"] = (
            f"The runs differ in verifier: {first.verifier} in A, and {second.verifier} in B."
        )
    if "none" not in (first.verifier, second.verifier) and _caps_differ(first.verdicts, second.verdicts):
        warnings["verdicts differ"] = (
            f"The runs differ in their caps on verdicts: {caps_in_words(first.verdicts)} in A, and "
            f"{caps_in_words(second.verdicts)} in B. The argument verdicts=N sets the cap."
        )
    if first.setup.version != second.setup.version:
        warnings["version differs"] = "The runs differ in task version, so the benchmark itself has changed."
    sides = {"A": first, "B": second}
    if unscored := [f"{side} has {without_score([one])}" for side, one in sides.items() if one.unscored]:
        warnings["episodes missing"] = f"{'; '.join(unscored)}. These are left out, not counted as wrong."
    return warnings


def without_score(conditions: Sequence[Condition]) -> str:
    """Such as `2 errored episodes (cause: …) and 1 unfinished episode`."""
    counts = sum((Counter(one.counts) for one in conditions), Counter[str]())
    parts = {word: counted(count, f"{word} episode") for word, count in counts.items() if word != "scored"}
    if errors := sum((one.errors for one in conditions), Counter[str]()):
        cause, count = errors.most_common(1)[0]
        parts["errored"] += f" (cause: {cause})" if len(errors) == 1 else f" (cause of {count}: {cause})"
    return in_words(parts.values())


def caps_in_words(caps: Mapping[str, int]) -> str:
    """Such as `13/17 at 3/4 inputs`, or `6/7 at levels 1/2`."""
    sizes = sorted(caps, key=lambda size: int(size.removeprefix("level ")))
    if len(sizes) > _MOST_SIZES:
        least, most = (caps_in_words({size: caps[size]}) for size in (sizes[0], sizes[-1]))
        return f"from {least} to {most}"
    counts = "/".join(str(caps[size]) for size in sizes)
    if sizes[0].startswith("level "):
        return f"{counts} at level {'/'.join(size.removeprefix('level ') for size in sizes)}"
    return f"{counts} at {'/'.join(sizes)} inputs"


def _caps_differ(first: Mapping[str, int], second: Mapping[str, int]) -> bool:
    """At a size that both have. Older logs do not say what their cap on verdicts was."""
    return any(first[size] != second[size] for size in first.keys() & second.keys())
