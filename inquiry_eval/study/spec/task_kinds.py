"""All that differs between the kinds of task that a study can run.

`Variant` is the usual kind, whose samples are known in advance. To add a kind, subclass it, override what
differs, and list the subclass in `KINDS`. No other module of a study asks which kind it has.
"""

import json
import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING, Any, ClassVar, Self

from inspect_ai import Task

from inquiry_eval import tasks
from inquiry_eval.analysis.horizon import fit_horizon
from inquiry_eval.analysis.staircase import Staircase
from inquiry_eval.guides.built_in import GUIDES
from inquiry_eval.guides.moves import LEARNER
from inquiry_eval.inspect_ext.building.assembly import build_lab
from inquiry_eval.lab.adaptive import AdaptiveLab
from inquiry_eval.lab.profile_run import ProfileRun
from inquiry_eval.profile.figures import figures_of
from inquiry_eval.study.cost.power import power_notes
from inquiry_eval.study.cost.workload import (
    USUAL_LEVEL,
    Workload,
    climbing_workload,
    probe_workload,
    workloads_of,
)

if TYPE_CHECKING:
    from inquiry_eval.study.store.attempts import Attempt, Finished

EpisodeKey = tuple[str, int]
"""A sample's id, and the epoch."""


@dataclass(frozen=True)
class Variant:
    """A guide with its task arguments, on a fixed list of samples."""

    task: ClassVar[str] = "inquiry"
    """What a study file writes under `task`."""
    own_arguments: ClassVar[tuple[str, ...]] = ()
    """The task arguments that it takes besides those of `Settings`."""
    in_place_of_guide: ClassVar[str | None] = None
    """If it takes no guide, the word that stands where a guide's name would."""
    why_no_epochs: ClassVar[str | None] = None
    result_heading: ClassVar[str] = "Accuracy"
    has_steady_cost: ClassVar[bool] = True
    """Whether the cost of its finished episodes predicts that of the rest."""

    guide: str
    arguments: dict[str, Any]
    """Those that differ from the defaults, with paths as the file has them."""
    fingerprint: str
    roles: frozenset[str]
    """The model roles that the guide consults."""
    workloads: dict[str, Workload]
    """By sample id, in the order in which the samples are run."""

    @classmethod
    def rehearsed(cls, guide: str, arguments: Mapping[str, Any]) -> Self:
        """Builds the variant, and plays it with stand-ins. A bad argument raises `InquiryError`."""
        lab = build_lab(guide, _as_json(arguments))
        changed = _as_json(lab.settings.changed())
        return cls(guide, changed, lab.fingerprint, frozenset(lab.roles - {LEARNER}), workloads_of(lab))

    @classmethod
    def plan_notes(cls, sizes: Collection[int]) -> Iterator[str]:
        """The closing lines of a plan, for cells with those numbers of samples."""
        return power_notes(sizes)

    @property
    def naming_arguments(self) -> dict[str, Any]:
        """The arguments that tell it from other variants with its guide."""
        task = {} if self.task == Variant.task else {"task": self.task}
        return task | {name: value for name, value in self.arguments.items() if name != "plugin"}

    @property
    def terms(self) -> list[str]:
        """Those arguments as text, such as `shots=3`."""
        arguments = self.naming_arguments
        options = arguments.pop("options", {})
        return [f"{name}={_shown(value)}" for name, value in (*arguments.items(), *options.items())]

    def task_call(self) -> tuple[Callable[..., Task], dict[str, Any]]:
        """The registered task that runs it, and the arguments to call that with."""
        if self.guide in GUIDES:
            return getattr(tasks, self.guide), self.arguments
        return tasks.inquiry, {"guide": self.guide, **self.arguments}

    def sample_ids(self, limit: int | None) -> list[str]:
        """The samples that a cell with that limit runs."""
        return list(self.workloads)[:limit]

    def workload_of(self, sample_id: str) -> Workload:
        return self.workloads[sample_id]

    def is_among(self, sample_id: str, planned: Collection[str]) -> bool:
        """Whether a sample in a log is one of those that `sample_ids` gave."""
        return sample_id in planned

    def has_stopped_itself(self, attempt: "Attempt") -> bool:
        """Whether the task has decided that it needs no more episodes."""
        return False

    def episodes_left(self, planned: Sequence[str], epochs: int, attempt: "Attempt") -> dict[str, int]:
        """For each planned sample, the most episodes that may still be run."""
        every_epoch = range(1, epochs + 1)
        return {name: sum((name, epoch) not in attempt.finished for epoch in every_epoch) for name in planned}

    def fewest_left(self, attempt: "Attempt", most_left: int) -> int:
        """The fewest episodes that may still be run."""
        return most_left

    def result(self, episodes: Sequence["Finished"]) -> str:
        """What the closing table shows for one or more scored episodes."""
        return f"{fmean(episode.correct or 0 for episode in episodes):.1%}"


@dataclass(frozen=True)
class HorizonVariant(Variant):
    """An adaptive run, which chooses each batch of equations by the outcomes so far, and may stop early.

    Its sample ids are not known in advance, so it plans with the numbers of its episodes in their place.
    """

    task = "horizon"
    own_arguments = tuple(Staircase.model_fields)
    why_no_epochs = "A horizon draws new equations, and takes no epochs."
    result_heading = "Horizon (95% interval)"
    has_steady_cost = False  # later episodes are at other levels

    batch: int

    @classmethod
    def rehearsed(cls, guide: str, arguments: Mapping[str, Any]) -> Self:
        lab = AdaptiveLab(guide, **_as_json(arguments))
        staircase, roles = lab.staircase, frozenset(lab.roles - {LEARNER})
        changed = _as_json(lab.settings.changed() | staircase.model_dump(exclude_defaults=True))
        workloads = dict.fromkeys(map(str, range(staircase.max_episodes)), climbing_workload(lab))
        return cls(guide, changed, lab.fingerprint, roles, workloads, staircase.batch)

    @classmethod
    def plan_notes(cls, sizes: Collection[int]) -> Iterator[str]:
        yield "A horizon stops when its interval is narrow enough, so it may take fewer episodes than these."
        yield (
            "`least` is one batch at level 1. The others are max_episodes: `whole budget` at level "
            f"{USUAL_LEVEL}, or top_level if that is lower, and `most` at top_level."
        )

    def task_call(self) -> tuple[Callable[..., Task], dict[str, Any]]:
        return tasks.horizon, {"guide": self.guide, **self.arguments}

    def sample_ids(self, limit: int | None) -> list[str]:
        # Whole batches, so that a larger limit only adds to the end.
        return super().sample_ids(limit and math.ceil(limit / self.batch) * self.batch)

    def workload_of(self, sample_id: str) -> Workload:
        return self.workloads["0"]

    def is_among(self, sample_id: str, planned: Collection[str]) -> bool:
        return True

    def has_stopped_itself(self, attempt: "Attempt") -> bool:
        was_cut = attempt.limit is not None and len(attempt.finished) >= attempt.limit
        return attempt.is_closed and not attempt.errored and not was_cut

    def episodes_left(self, planned: Sequence[str], epochs: int, attempt: "Attempt") -> dict[str, int]:
        return {} if self.has_stopped_itself(attempt) else dict.fromkeys(planned[len(attempt.finished) :], 1)

    def fewest_left(self, attempt: "Attempt", most_left: int) -> int:
        """It may stop when its present batch is over."""
        return min(most_left, self.batch - len(attempt.finished) % self.batch)

    def result(self, episodes: Sequence["Finished"]) -> str:
        return str(fit_horizon((episode.metadata["level"], episode.correct or 0) for episode in episodes))


@dataclass(frozen=True)
class ProfileVariant(Variant):
    """A skill profile. Each of its items counts as an episode."""

    task = in_place_of_guide = "profile"
    own_arguments = ("skills",)
    result_heading = "Score by skill"

    @classmethod
    def rehearsed(cls, guide: str, arguments: Mapping[str, Any]) -> Self:
        run = ProfileRun(
            {name: value for name, value in _as_json(arguments).items() if value not in ([], {})}
        )
        workloads = {name: probe_workload(run.probe(name)) for name in run.items}
        return cls(guide, run.changed, run.fingerprint, frozenset(), workloads)

    @classmethod
    def plan_notes(cls, sizes: Collection[int]) -> Iterator[str]:
        yield "Each item of a profile counts as an episode. It takes one call, or up to three if corrected."

    @property
    def naming_arguments(self) -> dict[str, Any]:
        return dict(self.arguments)

    def task_call(self) -> tuple[Callable[..., Task], dict[str, Any]]:
        return tasks.profile, self.arguments

    def result(self, episodes: Sequence["Finished"]) -> str:
        figures = figures_of((episode.correct or 0, episode.metadata) for episode in episodes)
        return ", ".join(f"{one.skill} {one.score:.2f}" for one in figures if one.difficulty == "all")


KINDS: dict[str, type[Variant]] = {kind.task: kind for kind in (Variant, HorizonVariant, ProfileVariant)}


def _as_json(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments as a log gives them back: plain lists and dicts, with none of YAML's own types."""
    return dict(json.loads(json.dumps(arguments)))


def _shown(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(_shown, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
