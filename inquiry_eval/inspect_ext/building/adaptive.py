"""Feeds an adaptive lab's problems to Inspect, batch by batch."""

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
from inquiry_eval.inspect_ext.building.assembly import sample_for, short_errors, task_for
from inquiry_eval.inspect_ext.scoring.run_warnings import RunWarnings
from inquiry_eval.inspect_ext.scoring.scorers import all_scorers
from inquiry_eval.lab.adaptive import AdaptiveLab


@dataclass
class _Run:
    """Episodes are keyed by id and epoch."""

    solved: dict[tuple[str, int], bool] = field(default_factory=dict)
    unscored: dict[tuple[str, int], str] = field(default_factory=dict)
    """With the cause."""
    is_past_first_batch: bool = False
    warning: RunWarnings = field(default_factory=RunWarnings)

    def shares_solved(self) -> dict[str, float]:
        epochs = defaultdict(list)
        for (name, _), solved in self.solved.items():
            epochs[name].append(solved)
        return {name: fmean(solved) for name, solved in epochs.items()}


class _Batches(SampleSource):
    """On a retry Inspect reports the episodes that it reuses, so the same choices follow."""

    def __init__(self, lab: AdaptiveLab) -> None:
        self._lab = lab
        self._first = {problem.id: problem for problem in lab.next_problems({})}
        self._runs: dict[Model, _Run] = defaultdict(_Run)  # one task may run under several models at once

    def initial_samples(self) -> list[Sample]:
        return [sample_for(problem, self._lab) for problem in self._first.values()]

    async def sample_complete(self, sample: EvalSample) -> None:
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
        if run.unscored:
            # To go on without it would lead to other choices than a retry makes.
            (name, _), cause = min(run.unscored.items())
            raise InquiryError(
                f"The next levels depend on {name}, which has no score. Resume the run, as with "
                f"inspect eval-retry. The cause: {cause}"
            )
        problems = self._lab.next_problems(run.shares_solved())
        # Part of the first batch is left only if --sample-id picked from it.
        if not problems or problems[0].id in self._first:
            await run.warning.complete_task()
            return None
        return [sample_for(problem, self._lab) for problem in problems]

    def _run_of(self, name: str) -> _Run:
        """Inspect does not tell a source that its task runs again, but the first batch then comes again."""
        model = get_model()
        if name in self._first and self._runs[model].is_past_first_batch:
            del self._runs[model]
        return self._runs[model]


def adaptive_task(guide: str, arguments: Mapping[str, Any], solved_level: Scorer) -> Task:
    with short_errors():
        if "roles" in arguments:  # Lab's keyword is for functions
            raise InquiryError(
                "roles is not an argument of this task. Use --model-role, or a guide's options."
            )
        lab = AdaptiveLab(guide, **arguments)
        return task_for(
            lab,
            dataset=_Batches(lab),
            scorer=[*all_scorers(), solved_level],
            headline_metric=HeadlineMetric(scorer="solved_level"),
            early_stopping=None,  # Inspect allows none with a source, so the source gives the format warning
            display_name=f"horizon ({lab.name})",
        )
