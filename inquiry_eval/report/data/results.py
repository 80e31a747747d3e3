"""The episodes of many logs, grouped into conditions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from inquiry_eval.analysis.horizon import Horizon, fit_horizon
from inquiry_eval.errors import excerpt
from inquiry_eval.guides.built_in import GUIDES
from inquiry_eval.inspect_ext.logs import is_profile
from inquiry_eval.report.data.episodes import OWN_SCORE, Row, episode_rows, read_ahead
from inquiry_eval.report.data.identity import ADAPTIVE, UNSET, Identity, as_text, identity_of
from inquiry_eval.report.data.logs import LogFile, Logs, find_logs, nothing_to_read, unreadable
from inquiry_eval.report.data.names import Name, check_display, names_for
from inquiry_eval.report.data.profiles import Profiles, profiles_in
from inquiry_eval.report.stats.cohorts import Spread, between_people, cohort_proportion
from inquiry_eval.report.stats.statistics import Interval
from inquiry_eval.report.text import one_line, without_paths

_COLUMNS = {
    **dict.fromkeys(("log", "sample_id"), object),
    "epoch": int,
    **dict.fromkeys(("equation", "equation_key", "structure"), object),
    **dict.fromkeys(("variables", "level"), float),
    "status": object,
    "correct": float,
    **dict.fromkeys(("answer", "outcome", "end", "limit", "deciding_limit"), object),
    **dict.fromkeys(("diagnosis", "reason", "error", "labelled_by"), object),
    **dict.fromkeys(("calls", "input_tokens", "output_tokens"), float),
    **dict.fromkeys(("decoding", "candidates", "player"), object),
}
_STATUSES = {"scored": "scored", "error": "errored", "unfinished": "unfinished", "excluded": "excluded"}
# Inspect's marks for correct, partly correct, incorrect and no answer.
_MARKS = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0, "yes": 1.0, "no": 0.0}


class Attempts(NamedTuple):
    """One run's results at one equation, by log and then by epoch."""

    id: str
    equation: str
    structure: str
    results: list[float]


@dataclass(frozen=True, eq=False)
class Condition:
    """One run: the logs of one identity. They share a fingerprint, so a sample id means one equation."""

    name: Name
    identity: Identity
    logs: list[LogFile]
    episodes: pd.DataFrame

    @cached_property
    def scored(self) -> pd.DataFrame:
        """The episodes that count, each with its `equation_id`."""
        scored = self.episodes[self.episodes["status"] == "scored"]
        return scored.assign(equation_id=self.equation_ids(scored))

    def equation_ids(self, episodes: pd.DataFrame) -> pd.Series:
        """Each episode's sample id or, for an equation that a ladder repeats, its first id."""
        first_ids = episodes.groupby("equation_key", dropna=False)["sample_id"].transform("first")
        return episodes["sample_id"].where(episodes["level"].isna(), first_ids)

    @cached_property
    def equations(self) -> pd.DataFrame:
        """One row for each equation, with the mean of every number over the attempts at it."""
        grouped = self.scored.groupby("equation_id")
        return grouped.mean(numeric_only=True).join(grouped[["equation_key", "structure"]].first())

    @cached_property
    def attempts(self) -> dict[tuple[str, str], Attempts]:
        """The results at each equation, under a key by which two runs can be paired.

        The key is the equation before any renaming. Where a set lists that twice, the id is added.
        """
        found: dict[str, Attempts] = {}
        columns = ("equation_id", "equation_key", "structure", "correct")
        for name, key, structure, correct in zip(
            *(self.scored[one].tolist() for one in columns), strict=True
        ):
            found.setdefault(name, Attempts(name, key, structure, [])).results.append(correct)
        listed = set(zip(self.equation_ids(self.episodes), self.episodes["equation_key"], strict=True))
        listings = Counter(key for _, key in listed)
        return {(one.equation, one.id if listings[one.equation] > 1 else ""): one for one in found.values()}

    @cached_property
    def accuracy(self) -> Interval:
        return cohort_proportion(self.equations["correct"], self.equations["structure"], self.people())

    def people(self, equations: Iterable[str] | None = None) -> Spread | None:
        """For a cohort, the spread that its people add to its accuracy on these equations, or on all."""
        if not self.has("player"):
            return None
        own = self.scored if equations is None else self.scored[self.scored["equation_id"].isin([*equations])]
        return between_people(own["correct"], own["equation_id"], own["player"])

    @cached_property
    def horizon(self) -> Horizon | None:
        """The fitted horizon, or None unless it ran on a ladder."""
        if not self.has("level"):
            return None
        outcomes = zip(map(int, self.equations["level"]), self.equations["correct"], strict=True)
        return fit_horizon(outcomes, people.margin if (people := self.people()) else 0)

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many episodes were scored, errored, unfinished and excluded."""
        found = Counter(self.episodes["status"].tolist())
        return {word: found[status] for status, word in _STATUSES.items()}

    @property
    def unscored(self) -> int:
        return len(self.episodes) - len(self.scored)

    @cached_property
    def limits(self) -> Counter[str]:
        """How many episodes failed at each limit, such as `context`."""
        return Counter(self.scored["deciding_limit"].dropna())

    @cached_property
    def errors(self) -> Counter[str]:
        """How many episodes met each error."""
        return Counter(cause_of(error) for error in self.episodes["error"].dropna())

    @cached_property
    def sent(self) -> dict[str, str]:
        """The temperature and `max_tokens` that reached the server, where the logs say."""
        return _sent(self.episodes["decoding"])

    @property
    def is_adaptive(self) -> bool:
        """Whether it chose its levels by its results, so that its accuracy says nothing of the learner."""
        return self.identity.task.get("levels") == ADAPTIVE

    @property
    def provenance(self) -> Row:
        return self.logs[0].provenance

    @property
    def verifier(self) -> str:
        return str(self.provenance.get("verifier"))

    @property
    def budget(self) -> dict[str, int]:
        """The most observations, by number of inputs or by level."""
        return dict(self.provenance.get("observations") or {})

    @property
    def verdicts(self) -> dict[str, int]:
        """The most verdicts, keyed as `budget` is. Empty for a log that does not say."""
        return dict(self.provenance.get("verdicts") or {})

    def has(self, column: str) -> bool:
        """Whether any scored episode has a value in this column."""
        return column in self._filled

    @cached_property
    def _filled(self) -> set[str]:
        return set(self.scored.columns[self.scored.notna().any()])


@dataclass(frozen=True)
class Results:
    conditions: list[Condition]
    notes: list[str]
    logs: list[LogFile]
    profiles: Profiles | None


class _Read(NamedTuple):
    identity: Identity
    log: LogFile
    rows: list[Row]


def read_results(
    logs: Logs, workers: int = 1, display: Mapping[str, str] | None = None, with_profiles: bool = False
) -> Results:
    """Reads logs, and pools those of one identity.

    Args:
        logs: A folder, a log, or a list of them.
        workers: More than one means more processes, which a script without a main guard cannot have.
        display: Other names for models and guides.
        with_profiles: Whether to read logs of the skill profile too.
    """
    found, notes = find_logs(logs, None if with_profiles else False)
    files, of_skills = ([log for log in found if is_profile(log.header) == kind] for kind in (False, True))
    pooled: dict[object, list[_Read]] = defaultdict(list)
    for log, ready in zip(files, read_ahead(files, workers), strict=True):
        try:
            rows = episode_rows(log) if ready is None else ready
            judges = {row["labelled_by"] for row in rows if row.get("labelled_by")} - {"rules", "none"}
            identity = identity_of(log, judges).as_sent(_sent(row.get("decoding") for row in rows))
        except Exception as error:
            notes.append(unreadable(log.name, error))
            continue
        pooled[frozenset(identity.everything.items())].append(_Read(identity, log, rows))
        notes += _remarks(log, rows)
    profiles = profiles_in(of_skills, notes, display or {}) if of_skills else None
    if not pooled and not (profiles and profiles.cautions):
        raise nothing_to_read("the logs given", notes)

    groups = list(pooled.values())
    identities = [group[0].identity for group in groups]
    check_display([*identities, *map(identity_of, of_skills)], display or {})
    conditions = [
        Condition(
            name, identity, [one.log for one in group], _frame([row for one in group for row in one.rows])
        )
        for name, identity, group in zip(
            names_for(identities, display or {}), identities, groups, strict=True
        )
    ]
    return Results(sorted(conditions, key=_place), notes, found, profiles)


def in_order(conditions: Iterable[Condition]) -> list[Condition]:
    """Sorts runs by guide: the built-in ones in their order, then the others by name."""
    return sorted(conditions, key=_guide_place)


def cause_of(error: str) -> str:
    """An error's message on one short line with no paths, so that like errors can be counted together."""
    return one_line(excerpt(without_paths(error[:2000]), 200))


def _guide_place(condition: Condition) -> tuple[int, str, str]:
    guide = condition.identity.guide
    place = list(GUIDES).index(guide) if guide in GUIDES else len(GUIDES)
    return place, guide, condition.name.qualifier


def _place(condition: Condition) -> tuple[object, ...]:
    name = condition.name
    return name.model.casefold(), name.model, list(name.shared.items()), name.shots, _guide_place(condition)


def _frame(rows: list[Row]) -> pd.DataFrame:
    keys: Row = {}
    for row in rows:
        keys |= row
    columns = {}
    for name in _COLUMNS | keys:
        values = [row.get(name) for row in rows]
        if name.startswith(OWN_SCORE):
            columns[name] = _own_score(values)
        elif _COLUMNS.get(name) is object:
            columns[name] = pd.Series(values, dtype=object)
        else:
            columns[name] = np.array(values, _COLUMNS.get(name, float))
    return pd.DataFrame(columns)


def _own_score(values: list[object]) -> pd.Series:
    """A user's scores as numbers, if each is a number or one of Inspect's marks; otherwise as labels."""
    numbers = [_MARKS.get(value, value) if isinstance(value, str) else value for value in values]
    if all(number is None or isinstance(number, int | float) for number in numbers):
        return pd.Series(numbers, dtype=float)
    return pd.Series(values, dtype=object)


def _sent(decodings: Iterable[Mapping[str, float | None] | None]) -> dict[str, str]:
    seen = defaultdict(set)
    for name, value in {item for one in decodings if one for item in one.items()}:
        seen[name].add(UNSET if value is None else as_text(float(value)))
    return {name: " or ".join(sorted(values)) for name, values in seen.items()}


def _remarks(log: LogFile, rows: list[Row]) -> list[str]:
    header, remarks = log.header, []
    if header.status != "success":
        cause = f" ({cause_of(header.error.message)})" if header.error else ""
        remarks.append(f"did not finish: its status is {header.status}{cause}")
    if header.eval.config.log_samples is False:
        remarks.append("was run with --no-log-samples, so it holds no episode")
    scored = [row for row in rows if row["status"] == "scored"]
    scorers = {"behaviour": "labelled_by", "diagnosis": "diagnosis"}
    if missing := [scorer for scorer, key in scorers.items() if any(row[key] is None for row in scored)]:
        remarks.append(f"has no {' or '.join(missing)} scores, which `inspect score` can add")
    if failed := sum(row["labelled_by"] == "none" for row in scored):
        remarks.append(f"has no Thought labels in {failed} of its episodes, because the judge failed")
    return [one_line(f"{log.name} {remark}.") for remark in remarks]
