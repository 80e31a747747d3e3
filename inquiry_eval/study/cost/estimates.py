"""Estimates the calls, tokens and cost of the episodes that a cell has yet to run.

An episode's nominal cost is that of its workload with the whole budget used. A finished episode's cost
factor is its real cost over its nominal one, and those factors narrow the estimate for the rest.
"""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from scipy.stats import t

from inquiry_eval.study.cost.workload import Cases, Usage, Workload
from inquiry_eval.study.spec.cells import Cell
from inquiry_eval.study.store.attempts import Attempt, episodes_left

REPLY_TOKENS = 60
_ENOUGH_FOR_AN_INTERVAL = 5


@dataclass(frozen=True)
class CostEstimate:
    """What one cell has yet to run."""

    cell: Cell
    episodes: int
    usage: dict[str, Cases]
    """By role."""
    measured: tuple[float, float] | None
    """The range of the cost, going by finished episodes. None if its model has none, or has no price."""

    def cost(self, role: str) -> list[float] | None:
        """Returns the role's cost in each of the three `Cases`, or None if its model has no price."""
        price = self.cell.price_of(self.cell.models[role])
        return [price.of(case.as_billed) for case in self.usage[role]] if price else None

    @property
    def cost_range(self) -> tuple[float, float] | None:
        costs = [cost for role in self.usage if (cost := self.cost(role))]
        if not costs:
            return None
        return self.measured or (sum(cost[0] for cost in costs), sum(cost[-1] for cost in costs))


def estimates_for(
    cells: Sequence[Cell], attempts: Mapping[str, Attempt], reply_tokens: int
) -> list[CostEstimate]:
    factors = {
        cell.key: cost_factors(cell, attempts[cell.key], reply_tokens) if cell.variant.has_steady_cost else []
        for cell in cells
    }
    model_means = defaultdict(list)
    for cell in cells:
        if factors[cell.key]:
            model_means[cell.model.label].append(statistics.fmean(factors[cell.key]))
    return [
        _estimate(cell, attempts[cell.key], factors[cell.key], model_means[cell.model.label], reply_tokens)
        for cell in cells
    ]


def _estimate(
    cell: Cell, attempt: Attempt, factors: list[float], model_means: list[float], reply_tokens: int
) -> CostEstimate:
    left = Counter[Workload]()
    for name, count in episodes_left(cell, attempt).items():
        left[cell.variant.workload_of(name)] += count
    usage = {
        role: added(_cases(cell, role, workload, reply_tokens, count) for workload, count in left.items())
        for role in cell.models
    }
    if left:
        share = cell.variant.fewest_left(attempt, left.total()) / max(1, left.total())
        usage = {role: cases._replace(least=cases.least * share) for role, cases in usage.items()}
    measured = None
    if bounds := _factor_range(factors, model_means, left.total()):
        nominal = sum(nominal_cost(cell, one, reply_tokens) * count for one, count in left.items())
        measured = (bounds[0] * nominal, bounds[1] * nominal)
    return CostEstimate(cell, left.total(), usage, measured)


def added(parts: Iterable[Cases]) -> Cases:
    return Cases(*(sum(usages, Usage()) for usages in zip(*parts, strict=True)))


def nominal_cost(cell: Cell, workload: Workload, reply_tokens: int = REPLY_TOKENS) -> float:
    """Returns the cost of an episode that uses its whole budget."""
    return sum(
        price.of(_cases(cell, role, workload, reply_tokens).whole_budget.as_billed)
        for role, model in cell.models.items()
        if (price := cell.price_of(model))
    )


def finished_costs(cell: Cell, attempt: Attempt) -> list[float]:
    """Returns what each episode of `attempt.finished` cost, in that order."""
    return [sum(cell.cost_of(*usage) for usage in one.usage.items()) for one in attempt.finished.values()]


def cost_factors(cell: Cell, attempt: Attempt, reply_tokens: int = REPLY_TOKENS) -> list[float]:
    """Returns what each finished episode cost, as a multiple of its nominal cost."""
    workloads = [cell.variant.workload_of(name) for name, _ in attempt.finished]
    nominal = {workload: nominal_cost(cell, workload, reply_tokens) for workload in set(workloads)}
    costs = zip(workloads, finished_costs(cell, attempt), strict=True)
    return [cost / nominal[workload] for workload, cost in costs if cost and nominal[workload]]


def _factor_range(own: list[float], model_means: list[float], left: int) -> tuple[float, float] | None:
    """Bounds the mean cost factor of the episodes that are left.

    With enough of the cell's `own` factors, that is a 95% prediction interval. Otherwise it is from half to
    twice what is known: the cell's own mean, or else the means of the model's other cells.
    """
    if len(own) >= _ENOUGH_FOR_AN_INTERVAL and left:
        mean = statistics.fmean(own)
        error = statistics.stdev(own) * math.sqrt(1 / len(own) + 1 / left)
        margin = float(t.ppf(0.975, len(own) - 1)) * error
        return max(0, mean - margin), mean + margin
    means = [statistics.fmean(own)] if own else model_means
    return (min(means) / 2, max(means) * 2) if means else None


def _cases(cell: Cell, role: str, workload: Workload, reply_tokens: int, episodes: int = 1) -> Cases:
    """Scales a role's workload to that many episodes, and to the length of its replies."""
    least, whole_budget, most = workload.by_role.get(role, Cases())
    longest = cell.models[role].generation.get("max_tokens") or reply_tokens
    whole_budget = whole_budget.with_replies_of(min(reply_tokens, longest))
    return Cases(least * episodes, whole_budget * episodes, most.with_replies_of(longest) * episodes)
