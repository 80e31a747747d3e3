"""A cell is one model under one variant. It has a folder of its own, which holds its log."""

import hashlib
import json
import math
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from inspect_ai.model import ModelUsage

from inquiry_eval.study.cost.workload import Workload
from inquiry_eval.study.spec.models import ModelSpec, Price
from inquiry_eval.study.spec.study_file import Study
from inquiry_eval.study.spec.variants import Variant, variants_of

SUPERSEDED = "superseded"

EpisodeKey = tuple[str, int]
"""A sample's id, and the epoch."""


@dataclass(frozen=True)
class Cell:
    study: str
    directory: Path
    """What the paths among its arguments are relative to."""
    log_dir: Path
    model: ModelSpec
    roles: dict[str, ModelSpec]
    """The judge, and the roles that its guide consults."""
    variant: Variant
    epochs: int
    limit: int | None
    prices: dict[str, Price]
    max_cost: float | None
    """For the whole study."""

    @cached_property
    def key(self) -> str:
        """Changes with anything that could change an episode. More epochs or equations only add episodes."""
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
        return {"learner": self.model, **self.roles}

    @cached_property
    def equations(self) -> list[str]:
        limit, staircase = self.limit, self.variant.staircase
        if limit and staircase:  # whole batches, so that a larger limit only adds to the end
            limit = math.ceil(limit / staircase.batch) * staircase.batch
        return list(self.variant.equations)[:limit]

    @property
    def episodes(self) -> int:
        """A horizon may be found in fewer."""
        return len(self.equations) * self.epochs

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(self.equations)

    def asks_for(self, episode: EpisodeKey) -> bool:
        name, epoch = episode
        return self.variant.staircase is not None or (name in self._names and epoch <= self.epochs)

    def workload_of(self, name: str) -> Workload:
        """A horizon's episodes all have the same."""
        return self.variant.equations[self.equations[0] if self.variant.staircase else name]

    @cached_property
    def calls_per_episode(self) -> float:
        """For ordering the work and estimating its time."""
        workloads = [self.variant.equations[name] for name in self.equations]
        return max(1, sum(one.by_role["learner"].whole_budget.calls for one in workloads) / len(workloads))

    def price_of(self, model: ModelSpec) -> Price | None:
        return self.prices.get(model.label) or self.prices.get(model.name)

    @property
    def is_free(self) -> bool:
        prices = map(self.price_of, self.models.values())
        return all(price is None or price.is_free for price in prices)

    def cost_of(self, model_name: str, usage: ModelUsage) -> float:
        """Inspect reports usage by name. If that fits several of its models, or none, the dearest counts."""
        models = [one for one in self.models.values() if one.name == model_name] or self.models.values()
        return max((price.of(usage) for price in map(self.price_of, models) if price), default=0.0)


def cells_of(study: Study, log_dir: Path) -> list[Cell]:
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
    """A short, safe name. It need not be unique."""
    name = re.sub(r"[^A-Za-z0-9.-]+", "_", text.replace("=", "-"))[:80].strip("._-")
    return f"{name}_" if name in ("", SUPERSEDED) else name
