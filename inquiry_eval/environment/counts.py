"""Numbers of experiments, fixed or in terms of the number of inputs: `7-3-3`, `2n+1,n,n`."""

import math
import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from inquiry_eval import limits
from inquiry_eval.equations.world import World
from inquiry_eval.errors import InquiryError, excerpt

DEFAULT_SCHEDULE = "2n+1,n,n"
CountArgument = int | str
ScheduleArgument = int | str | Sequence[int | str]

_CALLS_TO_FINISH = 10
_COUNT = re.compile(
    r"(?P<fixed>\d{1,6})|(?:(?P<before>\d{1,6})\+)?(?:(?P<each>\d{1,6})\*?)?n(?P<after>[-+]\d{1,6})?",
    re.ASCII,
)


class Count(NamedTuple):
    for_each_input: int
    extra: int

    def at(self, inputs: int) -> int:
        return self.for_each_input * inputs + self.extra


class Allowance(NamedTuple):
    cycles: tuple[int, ...]
    budget: int | None
    """None where each guide has its own."""
    most: int


def allowance(
    world: World, schedule: ScheduleArgument, budget: CountArgument | None, replayed: int | None
) -> Allowance:
    """The observations of one episode. `replayed` is the number of experiments that a replay holds."""
    inputs = len(world.inputs)
    budget = world.budget if budget is None else budget
    if budget is None and world.level:
        budget = math.ceil(1.5 * world.level) + 4
    cycles = schedule_for(schedule, inputs)
    total = None if budget is None else budget_for(budget, inputs)
    if total is not None:
        cycles = scaled(cycles, total)
    if replayed is not None:
        total = replayed if total is None else min(total, replayed)
        cycles = filled(cycles, total)
    return Allowance(cycles, total, max(1 + 6 * inputs, sum(cycles)) if total is None else total)


def most_calls(allowed: Allowance, inputs: int, has_calculator: bool) -> int:
    """The cap on model calls, which a learner that only slips now and then never reaches."""
    # A small budget leaves the learner as much room to think as the paper's free inquiry has.
    rounds = max(allowed.most, 1 + 6 * inputs) + len(allowed.cycles)
    # An experiment and its Thought are two steps, and each may be corrected.
    calls_in_a_round = 2 * (1 + limits.CORRECTIONS_PER_STEP)
    return (calls_in_a_round * rounds + _CALLS_TO_FINISH) * (2 if has_calculator else 1)


def budget_for(budget: CountArgument, inputs: int) -> int:
    count = _count(str(budget))
    if count is None:
        raise InquiryError(f"budget must be a number such as 13, or a count such as 4n+1, not {budget!r}.")
    return _within_limits("budget", budget, [count.at(inputs)], inputs)[0]


def schedule_for(schedule: ScheduleArgument, inputs: int) -> tuple[int, ...]:
    text = ",".join(map(str, schedule)) if isinstance(schedule, list | tuple) else str(schedule)
    parts = [text] if _count(text) else text.split("," if "," in text else "-")
    counts = [count.at(inputs) for part in parts if (count := _count(part))]
    if len(counts) < len(parts):
        raise InquiryError(f"schedule must look like 7-3-3 or 2n+1,n,n, not {excerpt(text)!r}.")
    if len(counts) > limits.CYCLES:
        raise InquiryError(f"schedule may have at most {limits.CYCLES} cycles.")
    return _within_limits("schedule", text, counts, inputs)


def scaled(schedule: tuple[int, ...], total: int) -> tuple[int, ...]:
    """The same cycles, in the same proportions, with `total` experiments."""
    whole = sum(schedule)
    ends = [0, *(-(-end * total // whole) for end in accumulate(schedule))]
    return tuple(end - start for start, end in pairwise(ends))


def filled(schedule: tuple[int, ...], total: int) -> tuple[int, ...]:
    """The cycles in order as far as `total` experiments go. Any that are left over join the first."""
    surplus = max(0, total - sum(schedule))
    ends = [0, *(min(total, end + surplus) for end in accumulate(schedule))]
    return tuple(end - start for start, end in pairwise(ends))


def _count(text: str) -> Count | None:
    match = _COUNT.fullmatch(re.sub(r" *([-+*]) *", r"\1", text.strip().lower()))
    if not match:
        return None
    if match["fixed"]:
        return Count(0, int(match["fixed"]))
    return Count(int(match["each"] or 1), int(match["before"] or 0) + int(match["after"] or 0))


def _within_limits(what: str, written: object, counts: list[int], inputs: int) -> tuple[int, ...]:
    if min(counts) < 0 or not 1 <= sum(counts) <= limits.OBSERVATIONS:
        raise InquiryError(
            f"{what} {written} gives {'-'.join(map(str, counts))} experiments with {inputs} inputs; "
            f"the total must be 1 to {limits.OBSERVATIONS}, with none negative."
        )
    return tuple(counts)
