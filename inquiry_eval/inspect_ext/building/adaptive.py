"""Feeds an adaptive lab's problems to Inspect, batch by batch."""

import logging
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from inspect_ai import SampleSource, Task
from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSample, HeadlineMetric
from inspect_ai.model import Model, get_model
from inspect_ai.scorer import CORRECT, SampleScore, Scorer

from inquiry_eval.errors import InquiryError
from inquiry_eval.inspect_ext.building.assembly import lab_arguments, sample_for, short_errors, task_for
from inquiry_eval.inspect_ext.building.retries import check_unchanged
from inquiry_eval.inspect_ext.scoring.run_warnings import RunWarnings
from inquiry_eval.inspect_ext.scoring.scorers import all_scorers
from inquiry_eval.lab.adaptive import AdaptiveLab

logger = logging.getLogger(__name__)

_MOST_UNSCORED = 0.25


@dataclass
class _Run:
    """What one model has played so far. Episodes are keyed by id and epoch."""

    solved: dict[tuple[str, int], bool] = field(default_factory=dict)
    unscored: dict[tuple[str, int], str] = field(default_factory=dict)
    """Why each episode has no score."""
    is_past_first_batch: bool = False
    warning: RunWarnings = field(default_factory=RunWarnings)

    def shares_solved(self, unscored_as: bool | None = None) -> dict[str, float | None]:
        """For each id played, the share of its scored epochs that were solved, or None if it has none."""
        epochs: dict[str, list[bool]] = defaultdict(list)
        for (name, _), solved in (dict.fromkeys(self.unscored, unscored_as) | self.solved).items():
            epochs[name] += [] if solved is None else [solved]
        return {name: fmean(solved) if solved else None for name, solved in epochs.items()}

    def check_enough_scored(self) -> None:
        """Raises if so many episodes have no score that the fault is the run's, and not an episode's."""
        lost, played = len(self.unscored), len(self.unscored) + len(self.solved)
        if lost > max(1, _MOST_UNSCORED * played) or (lost and not self.solved):
            (name, _), cause = min(self.unscored.items())
            raise InquiryError(
                f"{lost} of {played} episodes have no score, which is too many to go on. Mend the cause, "
                f"and resume the run. The cause in {name}: {cause}"
            )


class _Batches(SampleSource):
    """Gives Inspect each batch once the last has ended.

    On a retry Inspect reports the episodes that it reuses too, so the same outcomes lead to the same choices.
    """

    def __init__(self, lab: AdaptiveLab) -> None:
        self._lab = lab
        self._first = {problem.id: problem for problem in lab.next_problems({})}
        self._runs: dict[Model, _Run] = defaultdict(_Run)  # one task may run under several models at once

    def initial_samples(self) -> list[Sample]:
        return [sample_for(problem, self._lab) for problem in self._first.values()]

    async def sample_complete(self, sample: EvalSample) -> None:
        check_unchanged(sample.metadata, self._lab.fingerprint)
        name, graded = str(sample.id), (sample.scores or {}).get("exact_match")
        run, episode = self._run_of(name), (name, sample.epoch)
        if sample.error:
            run.unscored[episode] = sample.error.message
        elif graded is None:
            run.unscored[episode] = "the scorer exact_match did not run"
        else:
            run.unscored.pop(episode, None)
            run.solved[episode] = graded.value == CORRECT
            await run.warning.complete_sample(*episode, {"exact_match": SampleScore(score=graded)})

    async def sample_abandoned(self, sample: Sample, epoch: int) -> None:
        name = str(sample.id)
        self._run_of(name).unscored[name, epoch] = "it was cancelled"

    async def next_samples(self) -> list[Sample] | None:
        run = self._runs[get_model()]
        run.is_past_first_batch = True
        run.check_enough_scored()
        problems = self._lab.next_problems(run.shares_solved())
        # Part of the first batch is left only if --sample-id picked from it.
        if not problems or problems[0].id in self._first:
            await run.warning.complete_task()
            self._warn(run)
            return None
        return [sample_for(problem, self._lab) for problem in problems]

    def _warn(self, run: _Run) -> None:
        if run.solved and not self._lab.horizon(run.shares_solved()).fits:
            logger.warning("The curve does not fit the shares solved, so read those and not the horizon.")
        if run.unscored:
            logger.warning(
                "%d of %d episodes have no score, and the horizon leaves them out. If all were wrong it "
                "would be %s; if right, %s. A retry plays them again.",
                len(run.unscored),
                len(run.unscored) + len(run.solved),
                *(self._lab.horizon(run.shares_solved(unscored_as)) for unscored_as in (False, True)),
            )

    def _run_of(self, name: str) -> _Run:
        """The current model's run, which starts afresh if an episode of the first batch comes again.

        That is the only sign that Inspect gives a source of running its task a second time.
        """
        model = get_model()
        if name in self._first and self._runs[model].is_past_first_batch:
            del self._runs[model]
        return self._runs[model]


def adaptive_task(guide: str, arguments: Mapping[str, Any], solved_level: Scorer) -> Task:
    """Builds the task `horizon` for a guide."""
    with short_errors():
        lab = AdaptiveLab(guide, **lab_arguments(arguments))
        return task_for(
            lab,
            dataset=_Batches(lab),
            scorer=[*all_scorers(), solved_level],
            headline_metric=HeadlineMetric(scorer="solved_level"),
            early_stopping=None,  # Inspect allows none with a source, so the source gives the format warning
            fail_on_error=False,  # the source decides when errors are too many
            name=f"inquiry_eval/horizon_{lab.name}",  # the viewer's list shows this, and no display name
            display_name=f"horizon ({lab.name})",
        )
