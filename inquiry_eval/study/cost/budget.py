"""Keeps a study to its `max_cost`: counts what it has spent, and advances its cells in even rounds."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, zip_longest
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel

from inquiry_eval.errors import InquiryError
from inquiry_eval.study.cost.estimates import cost_factors, nominal_cost
from inquiry_eval.study.spec.cells import Cell
from inquiry_eval.study.store.attempts import Attempt, episodes_left
from inquiry_eval.study.store.ledger import write_atomically

_GROWTH = 4  # a round trusts the costs measured so far for at most this many times as many equations


class Spent(BaseModel):
    dollars: float = 0
    uncounted_calls: int = 0
    """Paid calls whose cost is not known, and so is not in `dollars`."""


@dataclass(frozen=True)
class Spending:
    """The account of a log folder. It covers all workers and runs, and unfinished and outdated episodes."""

    log_dir: Path

    @property
    def _file(self) -> Path:
        return self.log_dir / ".spent.json"

    def read(self) -> Spent:
        if not self._file.exists():
            return Spent()
        try:
            return Spent.model_validate_json(self._file.read_bytes())
        except ValueError:
            raise InquiryError(f"{self._file} is damaged. Delete it to count from the logs.") from None

    def total(self) -> float:
        return self.read().dollars

    def add(self, dollars: float = 0, uncounted_calls: int = 0) -> None:
        with FileLock(self.log_dir / ".spent.lock"):
            spent = self.read()
            spent.dollars += dollars
            spent.uncounted_calls += uncounted_calls
            write_atomically(self._file, spent.model_dump_json())


def is_at_cap(cell: Cell) -> bool:
    """Whether the cell may make no more calls."""
    if cell.max_cost is None or cell.is_free:
        return False
    return Spending(cell.log_dir).total() >= cell.max_cost


def unpriced(cells: Sequence[Cell]) -> list[str]:
    """The labels of the models that have no price."""
    labels = (model.label for cell in cells for model in cell.models.values() if not cell.price_of(model))
    return list(dict.fromkeys(labels))


def require_prices(cells: Sequence[Cell]) -> None:
    """Refuses a study that has a cap, and a model with no price."""
    if cells[0].max_cost is not None and (labels := unpriced(cells)):
        raise InquiryError(
            f"A cap on cost needs a price for every model, and `prices` has none for {', '.join(labels)}. "
            "A model on your own machine can have {input: 0, output: 0}."
        )


def rounds(cells: Sequence[Cell], attempts: Mapping[str, Attempt]) -> Iterator[list[Cell]]:
    """Yields the cells to run in each round. Without a cap there is one round.

    Under a cap the free cells go first. Each later round takes all the paid cells to the same equation, so
    that their results are still paired when the money runs out.

    Args:
        cells: All the study's cells.
        attempts: By key. The caller keeps it current, and each round is sized by the costs in it.
    """
    cap, spending = cells[0].max_cost, Spending(cells[0].log_dir)
    if cap is None:
        yield list(cells)
        return
    yield [cell for cell in cells if cell.is_free]
    paid = [cell for cell in cells if not cell.is_free]
    reached, last = 0, max((len(cell.sample_ids) for cell in paid), default=0)
    while reached < last and spending.total() < cap:
        # A round may spend half of what is left, so rounds shrink to one equation near the cap.
        allowance = (cap - spending.total()) / 2
        by_cell = [_costs_left(cell, attempts[cell.key]) for cell in paid]
        costs = [sum(by_place) for by_place in zip_longest(*by_cell, fillvalue=0.0)]
        affordable = sum(total <= allowance for total in accumulate(costs[reached : reached * _GROWTH]))
        reached += max(1, affordable)
        yield [replace(cell, limit=min(reached, len(cell.sample_ids))) for cell in paid]


def _costs_left(cell: Cell, attempt: Attempt) -> list[float]:
    """What each of the cell's equations has yet to cost, going by its finished episodes."""
    factor = statistics.fmean(cost_factors(cell, attempt) or [1])
    nominal = {one: nominal_cost(cell, one) for one in set(cell.variant.workloads.values())}
    left = episodes_left(cell, attempt)
    return [left.get(name, 0) * factor * nominal[cell.variant.workload_of(name)] for name in cell.sample_ids]
