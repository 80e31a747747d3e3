"""A cell is one model under one variant. It has a folder of its own, which holds its log."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from inquiry_eval.study.models import ModelSpec
from inquiry_eval.study.variants import Variant

SUPERSEDED = "superseded"


@dataclass(frozen=True)
class Cell:
    study: str
    directory: Path
    """What the paths among its arguments are relative to."""
    log_dir: Path
    model: ModelSpec
    judge: ModelSpec | None
    variant: Variant
    epochs: int
    limit: int | None

    @cached_property
    def key(self) -> str:
        """Changes with anything that could change an episode. More epochs or equations only add episodes."""
        judge = self.judge and self.judge.identity
        return _digest([self.model.label, self.model.identity, judge, self.variant.fingerprint])

    @property
    def name(self) -> str:
        return " ".join([self.model.label, self.variant.guide, *self.variant.terms])

    @property
    def folder(self) -> Path:
        about = file_name(" ".join([self.variant.guide, *self.variant.terms]))
        return self.log_dir / file_name(self.model.label) / f"{about}_{self.key}"

    @property
    def equations(self) -> list[str]:
        return list(self.variant.equations)[: self.limit]

    @property
    def episodes(self) -> int:
        return len(self.equations) * self.epochs

    @property
    def calls_per_episode(self) -> float:
        """For ordering the work and estimating its time."""
        names = self.equations
        return max(1, sum(self.variant.equations[name].whole_budget.calls for name in names) / len(names))


def file_name(text: str) -> str:
    """A short, safe name. It need not be unique."""
    name = re.sub(r"[^A-Za-z0-9.-]+", "_", text.replace("=", "-"))[:80].strip("._-")
    return f"{name}_" if name in ("", SUPERSEDED) else name


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]
