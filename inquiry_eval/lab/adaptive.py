"""A lab on a set with levels, whose problems are chosen as the outcomes come in."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from pydantic import ValidationError

from inquiry_eval.analysis.horizon import Horizon, fit_horizon
from inquiry_eval.analysis.staircase import Staircase
from inquiry_eval.datasets.problems import Problem, problem_for
from inquiry_eval.datasets.sets import LevelledSet
from inquiry_eval.equations.equation import Equation
from inquiry_eval.errors import InquiryError
from inquiry_eval.lab.lab import Lab
from inquiry_eval.lab.settings import NAMES
from inquiry_eval.plugins.catalogue import Catalogue

_FOR_FIXED_SETS = ("levels", "count", "variables", "replay", "records")


class AdaptiveLab(Lab):
    """A lab that chooses its levels by a `Staircase`. Its `problems` are those drawn so far.

    Args:
        guide: The name of a registered guide.
        **arguments: Those of `Lab`, and those of `Staircase`.
    """

    _argument_names = (*Staircase.model_fields, *(name for name in NAMES if name not in _FOR_FIXED_SETS))

    def __init__(self, guide: str = "gil", **arguments: Any) -> None:
        arguments = {name: value for name, value in arguments.items() if value is not None}
        if fixed := [name for name in _FOR_FIXED_SETS if name in arguments]:
            raise InquiryError(
                f"{fixed[0]} does not apply to horizon, which chooses its own equations. Set max_episodes "
                "or top_level, or run another task with equations=ladder and levels."
            )
        own = {name: arguments.pop(name) for name in Staircase.model_fields if name in arguments}
        self.staircase = _staircase(own)
        arguments.setdefault("equations", "ladder")
        super().__init__(guide, **arguments)
        self._first_fingerprint = super().fingerprint

    def next_problems(self, solved: Mapping[str, float | None]) -> list[Problem]:
        """The problems still to play in the current batch, or none if the run is complete.

        Args:
            solved: For each id played so far, the share of its epochs that were solved. None means that it
                has no score, and the run goes on without it.
        """
        outcomes: list[tuple[int, float | None]] = []
        used: Counter[int] = Counter()
        while levels := self.staircase.next_levels(outcomes, self._level_one_size):
            batch = []
            for level in levels:
                batch.append(self.problem_at(level, used[level]))
                used[level] += 1
            if left := [problem for problem in batch if problem.id not in solved]:
                return left
            outcomes += [(level, solved[problem.id]) for level, problem in zip(levels, batch, strict=True)]
        return []

    def horizon(self, solved: Mapping[str, float | None]) -> Horizon:
        """Fits the horizon to the problems that have a score in `solved`, which is as for `next_problems`."""
        return fit_horizon(
            (level, share)
            for level, (drawn, _) in self._drawn.items()
            for problem in drawn
            if (share := solved.get(problem.id)) is not None
        )

    def problem_at(self, level: int, index: int = 0) -> Problem:
        """The problem at a place on the ladder. A run with fixed `levels` has the same one there.

        Args:
            level: From 1 to the top of the ladder.
            index: Its place among the problems of that level.
        """
        assert self._levelled
        settings = self.settings
        if level not in self._drawn:
            self._drawn[level] = [], self._levelled.at_level(level, settings.seed, settings.split)
        drawn, rest = self._drawn[level]
        while len(drawn) <= index:
            equation = next(rest, None)
            if equation is None:
                raise InquiryError(f"Level {level} has only {len(drawn)} equations. Lower max_episodes.")
            problem = problem_for(
                equation, seed=settings.seed, distractors=settings.distractors, digits=settings.digits
            )
            drawn.append(problem)
            self.problems.append(problem)
        return drawn[index]

    @property
    def fingerprint(self) -> str:
        """A hash of the lab and its staircase, which does not change as problems are drawn."""
        content = self._first_fingerprint + self.staircase.model_dump_json()
        return hashlib.sha256(content.encode()).hexdigest()[:16]

    @property
    def provenance(self) -> dict[str, Any]:
        return super().provenance | {"adaptive": self.staircase.model_dump()}

    def _load_problems(self, catalogue: Catalogue) -> None:
        name = self.settings.equations
        entry = catalogue.sets.get(name)
        if entry is None or not isinstance(entry.value, LevelledSet):
            raise InquiryError(f"horizon needs equations=ladder, ladder_functions or regimes, not {name}.")
        if self.settings.context:
            raise InquiryError(f"context=true needs descriptions of the variables, and {name} has none.")
        self._levelled = entry.value
        if self.staircase.top_level > (top := entry.value.top_level):
            if "top_level" in self.staircase.model_fields_set:
                raise InquiryError(f"top_level cannot be above {top} on {name}.")
            self.staircase = self.staircase.model_copy(update={"top_level": top})
        self._set_owner, self._operators, self._skipped_rows = entry.owner, entry.value.operators, []
        self._drawn: dict[int, tuple[list[Problem], Iterator[Equation]]] = {}
        self.problems = []
        lowest = self._levelled.at_level(1, self.settings.seed, self.settings.split)
        self._level_one_size = _count_until_repeat(islice(lowest, self.staircase.max_episodes))
        self.next_problems({})


def _count_until_repeat(equations: Iterator[Equation]) -> int:
    seen: set[str] = set()
    for equation in equations:
        if equation.text in seen:
            break
        seen.add(equation.text)
    return len(seen)


def _staircase(arguments: Mapping[str, Any]) -> Staircase:
    try:
        # As text, so that true is not taken for 1.
        return Staircase.model_validate({name: str(value) for name, value in arguments.items()})
    except ValidationError as invalid:
        error = invalid.errors()[0]
        name = str(error["loc"][0])
        raise InquiryError(f"{name} cannot be {arguments[name]!r}. {error['msg']}.") from None
