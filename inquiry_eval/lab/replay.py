"""Gives a learner the experiments of an earlier run."""

import logging
from collections.abc import Mapping, Sequence

from inquiry_eval.datasets.problems import Problem
from inquiry_eval.environment.record import Record
from inquiry_eval.equations.numeric.evaluation import Point
from inquiry_eval.equations.world import World
from inquiry_eval.errors import InquiryError

logger = logging.getLogger(__name__)


def replayable(problems: Sequence[Problem], records: Mapping[str, Sequence[Record]]) -> list[Problem]:
    """The problems that the earlier run holds. Their variables may have other names there."""
    found = [problem for problem in problems if problem.id in records]
    advice = "Give the same equations, count, seed and distractors as that run had."
    if not found:
        raise InquiryError(f"replay: the log holds none of this run's equations. {advice}")
    for problem in found:
        earlier, equation = records[problem.id][0].equation, problem.equation
        names = dict(
            zip((*earlier.inputs, earlier.output), (*equation.inputs, equation.output), strict=False)
        )
        if len(earlier.inputs) != len(equation.inputs) or earlier.renamed(names).text != equation.text:
            raise InquiryError(f"replay: {problem.id} is another equation in the log. {advice}")
        if equation.enforce_ranges:
            _check_in_range(equation, records[problem.id])
    if len(found) < len(problems):
        logger.warning(
            "replay: the log holds %d of the %d equations, and only those run.", len(found), len(problems)
        )
    return found


def replayed_points(equation: World, records: Sequence[Record], epoch: int) -> list[Point]:
    record = records[(epoch - 1) % len(records)]
    pairs = list(zip(equation.inputs, record.equation.inputs, strict=True))
    return [{name: seen.values[earlier] for name, earlier in pairs} for seen in record.experiments]


def _check_in_range(equation: World, records: Sequence[Record]) -> None:
    for epoch in range(1, len(records) + 1):
        for point in replayed_points(equation, records, epoch):
            for name, (low, high) in equation.ranges.items():
                if not low <= point[name] <= high:
                    raise InquiryError(
                        f"replay: {equation.name} has an experiment with {name} outside its enforced range. "
                        "Replay a run that enforced the same ranges."
                    )
