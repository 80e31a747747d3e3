"""Reads logs of `inquiry_eval/profile` into frames. docs/profile.md lists the columns."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from inspect_ai.log import read_eval_log_sample_summaries

from inquiry_eval.inspect_ext.logs import correctness, skill_score, status_of
from inquiry_eval.profile.figures import Figure, Scored, cautions, figures_of
from inquiry_eval.report.data.episodes import whole_sample
from inquiry_eval.report.data.identity import identity_of
from inquiry_eval.report.data.logs import LogFile, Logs, find_logs, unreadable
from inquiry_eval.report.data.names import check_display, names_for

_RUN = ["model", "setup"]
_ITEM = ["skill", "difficulty", "item"]


@dataclass(frozen=True)
class Profiles:
    """The profiles in some logs. A run is a `model` and a `setup`, and repeats of one run are pooled."""

    figures: pd.DataFrame
    """A row for each run, skill and difficulty, with `items`, `score`, `low`, `high` and `chance`."""
    items: pd.DataFrame
    """A row for each run and scored item, with its mean `score`. Runs are paired by `item`."""
    cautions: dict[tuple[str, str], list[str]]
    """For each run, what else than skill went into its figures."""
    notes: list[str]


def read_profiles(logs: Logs, display: Mapping[str, str] | None = None) -> Profiles:
    """Reads the profiles among the logs, and raises `InquiryError` if there is none.

    Args:
        logs: A folder, a log, or a list of them.
        display: Other names for models.
    """
    files, notes = find_logs(logs, profiles=True)
    check_display(list(map(identity_of, files)), display or {})
    return profiles_in(files, notes, display or {})


def profiles_in(files: Sequence[LogFile], notes: list[str], display: Mapping[str, str]) -> Profiles:
    """Reads logs that are profiles. It adds to `notes` for each that cannot be read."""
    pooled: dict[object, list[tuple[LogFile, list[Scored]]]] = defaultdict(list)
    for log in files:
        try:
            scored = list(_scores_in(log))
        except Exception as error:
            notes.append(unreadable(log.name, error))
            continue
        pooled[frozenset(identity_of(log).everything.items())].append((log, scored))
    names = names_for([identity_of(group[0][0]) for group in pooled.values()], display)
    figures: list[Sequence[Any]] = []
    items: list[Sequence[Any]] = []
    said = {}
    for name, group in zip(names, pooled.values(), strict=True):
        run, scored = (name.model, name.setup), [one for _, own in group for one in own]
        figures += [(*run, *figure) for figure in figures_of(scored)]
        items += [(*run, *(about[key] for key in _ITEM), score) for score, about in scored]
        said[run] = list(cautions([about for _, about in scored], sum(_planned(log) for log, _ in group)))
    attempts = pd.DataFrame(items, columns=[*_RUN, *_ITEM, "score"])
    by_item = attempts.groupby([*_RUN, *_ITEM], as_index=False, sort=False)["score"].mean()
    return Profiles(pd.DataFrame(figures, columns=[*_RUN, *Figure._fields]), by_item, said, notes)


def _scores_in(log: LogFile) -> Iterator[Scored]:
    latest = {(one.id, one.epoch): one for one in read_eval_log_sample_summaries(log.location)}
    for key, summary in latest.items():
        sample = whole_sample(log.location, *key) if log.header.invalidated else summary
        if status_of(sample) == "scored" and (score := skill_score(sample)):
            yield correctness(sample) or 0.0, sample.metadata | (score.metadata or {})


def _planned(log: LogFile) -> int:
    spec = log.header.eval
    return len(spec.dataset.sample_ids or []) * (spec.config.epochs or 1)
