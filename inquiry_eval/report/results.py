"""The episodes of many logs, grouped into conditions."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from inquiry_eval.inspect_ext.tasks import PAPER_GUIDES
from inquiry_eval.report.episodes import Row, episode_rows, read_ahead
from inquiry_eval.report.logs import LogFile, Logs, find_runs, nothing_to_read, unreadable
from inquiry_eval.report.setups import Name, Setup, names_for, setup_of
from inquiry_eval.report.statistics import Estimate, proportion
from inquiry_eval.report.text import one_line

_COLUMNS = {
    **dict.fromkeys(("log", "sample_id"), object),
    "epoch": int,
    **dict.fromkeys(("equation", "equation_key", "structure"), object),
    "variables": float,
    "status": object,
    "correct": float,
    **dict.fromkeys(("answer", "outcome", "end", "diagnosis", "reason", "error", "labelled_by"), object),
    **dict.fromkeys(("calls", "input_tokens", "output_tokens"), float),
    "candidates": object,
}


@dataclass(frozen=True, eq=False)
class Condition:
    """Runs with equal setups. They share a fingerprint, so a sample id means one equation in all of them."""

    name: Name
    setup: Setup
    runs: list[LogFile]
    episodes: pd.DataFrame

    @cached_property
    def scored(self) -> pd.DataFrame:
        return self.episodes[self.episodes["status"] == "scored"]

    @cached_property
    def equations(self) -> pd.DataFrame:
        """One row for each equation, with the mean of every number over its epochs and runs."""
        grouped = self.scored.groupby("sample_id")
        return grouped.mean(numeric_only=True).join(grouped[["equation_key", "structure"]].first())

    @cached_property
    def accuracy(self) -> Estimate:
        return proportion(self.equations["correct"], self.equations["structure"])

    @property
    def unscored(self) -> int:
        return len(self.episodes) - len(self.scored)

    @property
    def verifier(self) -> str:
        return str(self._provenance.get("verifier"))

    @property
    def budget(self) -> dict[str, int]:
        """The most observations, by number of inputs."""
        return dict(self._provenance.get("observations") or {})

    @property
    def _provenance(self) -> Row:
        return dict((self.runs[0].header.eval.metadata or {})["inquiry"])

    def has(self, column: str) -> bool:
        return column in self.scored and bool(self.scored[column].notna().any())


@dataclass(frozen=True)
class Results:
    conditions: list[Condition]
    notes: list[str]


def read_results(logs: Logs, workers: int = 1) -> Results:
    """More than one worker means more processes, which a script without a main guard cannot have."""
    runs, notes = find_runs(logs)
    pooled: dict[object, list[tuple[Setup, LogFile, pd.DataFrame]]] = defaultdict(list)
    for run, rows in zip(runs, read_ahead(runs, workers), strict=True):
        try:
            episodes = _frame(episode_rows(run) if rows is None else rows)
            setup = setup_of(run.header, set(episodes["labelled_by"].dropna()) - {"rules", "none"})
        except Exception as error:
            notes.append(unreadable(run.location, error))
            continue
        pooled[frozenset(setup.everything.items())].append((setup, run, episodes))
        notes += _remarks(run, episodes)
    if not pooled:
        raise nothing_to_read("the logs given", notes)
    groups = list(pooled.values())
    conditions = [
        Condition(
            name,
            group[0][0],
            [run for _, run, _ in group],
            pd.concat([episodes for _, _, episodes in group], ignore_index=True),
        )
        for name, group in zip(names_for([group[0][0] for group in groups]), groups, strict=True)
    ]
    return Results(sorted(conditions, key=_place), notes)


def in_order(guides: Iterable[str]) -> list[str]:
    """The paper's methods in the paper's order, then the others."""
    return sorted(set(guides), key=_guide_place)


def _guide_place(guide: str) -> tuple[int, str]:
    return PAPER_GUIDES.index(guide) if guide in PAPER_GUIDES else len(PAPER_GUIDES), guide


def _place(condition: Condition) -> tuple[object, ...]:
    name = condition.name
    return name.model.casefold(), name.model, name.setup, name.shots, _guide_place(name.guide)


def _frame(rows: list[Row]) -> pd.DataFrame:
    scores = dict.fromkeys((key for row in rows for key in row if key not in _COLUMNS), float)
    return pd.DataFrame(
        {
            name: pd.Series([row.get(name) for row in rows], dtype=kind)
            for name, kind in (_COLUMNS | scores).items()
        }
    )


def _remarks(run: LogFile, episodes: pd.DataFrame) -> list[str]:
    header, remarks = run.header, []
    if header.status != "success":
        remarks.append(f"did not finish: its status is {header.status}")
    if header.eval.config.log_samples is False:
        remarks.append("was run with --no-log-samples, so it holds no episode")
    scored = episodes[episodes["status"] == "scored"]
    scorers = {"behaviour": "labelled_by", "diagnosis": "diagnosis"}
    if missing := [scorer for scorer, column in scorers.items() if scored[column].isna().any()]:
        remarks.append(f"has no {' or '.join(missing)} scores, which `inspect score` can add")
    if failed := int((scored["labelled_by"] == "none").sum()):
        remarks.append(f"has no Thought labels in {failed} of its episodes, because the judge failed")
    return [one_line(f"{run.location} {remark}.") for remark in remarks]
