"""A cell is one model under one variant. It has a folder of its own, which holds its log."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean

from inspect_ai.model import ModelUsage

from inquiry_eval.guides.moves import LEARNER
from inquiry_eval.inspect_ext.logs import SUPERSEDED
from inquiry_eval.study.spec.models import ModelSpec, Price
from inquiry_eval.study.spec.study_file import Study
from inquiry_eval.study.spec.task_kinds import EpisodeKey, Variant
from inquiry_eval.study.spec.variants import variants_of


@dataclass(frozen=True)
class Cell:
    """All that a worker needs to run one model under one variant."""

    study: str
    directory: Path
    """The study file's folder, to which the paths among its arguments are relative."""
    log_dir: Path
    model: ModelSpec
    roles: dict[str, ModelSpec]
    """The judge, and the roles that its guide consults."""
    variant: Variant
    epochs: int
    limit: int | None
    prices: dict[str, Price]
    max_cost: float | None
    """The cap on the whole study, in dollars."""

    @cached_property
    def key(self) -> str:
        """Identifies the cell, as a digest of all that could change an episode.

        `epochs` and `limit` are left out, since they only add episodes.
        """
        roles = {role: model.identity for role, model in self.roles.items()}
        content = [self.model.label, self.model.identity, roles.pop("judge", None), self.variant.fingerprint]
        text = json.dumps([*content, *sorted(roles.items())], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:12]

    @property
    def name(self) -> str:
        return " ".join([self.model.label, self.variant.guide, *self.variant.terms])

    @property
    def folder(self) -> Path:
        about = file_name(" ".join([self.variant.guide, *self.variant.terms]))
        return self.log_dir / file_name(self.model.label) / f"{about}_{self.key}"

    @property
    def models(self) -> dict[str, ModelSpec]:
        """Every model that it calls, by role."""
        return {LEARNER: self.model, **self.roles}

    def calls_model(self, label: str | None) -> bool:
        return any(model.label == label for model in self.models.values())

    @cached_property
    def sample_ids(self) -> list[str]:
        return self.variant.sample_ids(self.limit)

    @property
    def episodes(self) -> int:
        """How many episodes it plans. A task that stops itself may run fewer."""
        return len(self.sample_ids) * self.epochs

    @cached_property
    def _planned(self) -> frozenset[str]:
        return frozenset(self.sample_ids)

    def asks_for(self, episode: EpisodeKey) -> bool:
        """Whether an episode in its log is within its limit and epochs."""
        sample_id, epoch = episode
        return self.variant.is_among(sample_id, self._planned) and epoch <= self.epochs

    @cached_property
    def calls_per_episode(self) -> float:
        """The learner's mean number of calls, by which work is ordered and its time estimated."""
        workloads = map(self.variant.workload_of, self.sample_ids)
        return max(1, fmean(workload.by_role[LEARNER].whole_budget.calls for workload in workloads))

    def price_of(self, model: ModelSpec) -> Price | None:
        return self.prices.get(model.label) or self.prices.get(model.name)

    def is_paid(self, model: ModelSpec) -> bool:
        price = self.price_of(model)
        return price is not None and not price.is_free

    @property
    def is_free(self) -> bool:
        return not any(map(self.is_paid, self.models.values()))

    def cost_of(self, model_name: str, usage: ModelUsage) -> float:
        """Prices the usage logged under a model's name. If several models fit, or none, takes the dearest."""
        models = [one for one in self.models.values() if one.name == model_name] or self.models.values()
        return max((price.of(usage) for price in map(self.price_of, models) if price), default=0.0)


def cells_of(study: Study, log_dir: Path) -> list[Cell]:
    """Crosses the study's models with its variants."""
    variants = variants_of(study)
    return [
        Cell(
            study=study.name,
            directory=study.directory,
            log_dir=log_dir.absolute(),
            model=model,
            roles={role: one for role, one in study.roles.items() if role in {"judge", *variant.roles}},
            variant=variant,
            epochs=study.epochs,
            limit=study.limit,
            prices=study.prices,
            max_cost=study.max_cost,
        )
        for model in study.models
        for variant in variants
    ]


def file_name(text: str) -> str:
    """Turns any text into a short name that is safe for a file. Two texts may give the same name."""
    name = re.sub(r"[^A-Za-z0-9.-]+", "_", text.replace("=", "-"))[:80].strip("._-")
    return f"{name}_" if name in ("", SUPERSEDED) else name
