"""Builds the task of a profile."""

import logging
from collections.abc import Mapping
from typing import Any

from inspect_ai import Task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.scorer import SampleScore
from inspect_ai.viewer import TaskSamplesColumn, TaskSamplesView, ViewerConfig

from inquiry_eval.inspect_ext.building.assembly import short_errors
from inquiry_eval.inspect_ext.building.retries import RefusingChanges
from inquiry_eval.inspect_ext.logs import PROFILE
from inquiry_eval.inspect_ext.profile.scorer import skill
from inquiry_eval.inspect_ext.profile.solver import put_questions
from inquiry_eval.inspect_ext.servers.request_settings import TASK_CONFIG
from inquiry_eval.lab.lab import TASK_VERSION
from inquiry_eval.lab.profile_run import ProfileRun
from inquiry_eval.lab.release import release
from inquiry_eval.profile.figures import cautions
from inquiry_eval.profile.wording import answer_text

logger = logging.getLogger(__name__)

_COLUMNS = [
    *(TaskSamplesColumn(id=name) for name in ("sampleId", "epoch", "target", "answer")),
    TaskSamplesColumn.score("skill"),
    *(TaskSamplesColumn(id=name) for name in ("tokens", "error", "limit")),
    TaskSamplesColumn(id="input", visible=False),
]
_VIEWER = ViewerConfig(
    trust_content=False,  # Markdown would show A*B + C*D as AB + CD, in italics
    task_samples_view=TaskSamplesView(name="Items", columns=_COLUMNS, multiline=False),
)


def profile_task(arguments: Mapping[str, Any]) -> Task:
    with short_errors():
        run = ProfileRun(arguments)
    samples = [
        Sample(
            run.probe(name).messages[0].content,
            target=answer_text(item.key),
            id=name,
            metadata=run.about(name),
        )
        for name, item in run.items.items()
    ]
    about = {"task": PROFILE, "guide": PROFILE, "settings": run.changed}
    return Task(
        dataset=MemoryDataset(samples, name=PROFILE),
        solver=put_questions(run, run.fingerprint),
        scorer=skill(),
        early_stopping=_Cautioning(run.fingerprint),
        config=TASK_CONFIG,
        version=TASK_VERSION,
        metadata={"inquiry": about | {"fingerprint": run.fingerprint, "release": release()}},
        viewer=_VIEWER,
    )


class _Cautioning(RefusingChanges):
    """Logs a profile's cautions at the end of its run, in place of the warnings about episodes."""

    async def complete_sample(self, id: str | int, epoch: int, scores: dict[str, SampleScore]) -> None:
        if scored := scores.get("skill"):
            self._graded[id, epoch] = scored.score.metadata or {}

    async def complete_task(self) -> dict[str, Any]:
        for caution in cautions(list(self._graded.values()), self._planned):
            logger.warning(caution)
        return {}
