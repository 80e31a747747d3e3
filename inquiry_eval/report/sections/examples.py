"""A few episodes of each kind of failure, to read."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from inspect_ai.log import EvalSample

from inquiry_eval.analysis.diagnosis import diagnose
from inquiry_eval.inspect_ext.logs import STORE_KEY, episode_record
from inquiry_eval.report.data.episodes import Row, metadata_of, whole_sample
from inquiry_eval.report.data.logs import unreadable
from inquiry_eval.report.data.results import Condition
from inquiry_eval.report.data.step_rows import step_rows
from inquiry_eval.report.sections.glossary import FAILURES
from inquiry_eval.report.text import title_of, without_paths
from inquiry_eval.seeding import shuffled

_OF_EACH_KIND = 3
_LONGEST_ERROR = 2000
_KINDS = FAILURES | {
    "not_diagnosed": "it was not solved, and the log has no diagnosis",
    "error": "the episode met an error, and has no score",
}


@dataclass(frozen=True)
class Example:
    run: str
    place: str
    """Its sample id, epoch and log."""
    truth: str
    answer: str | None
    account: str
    steps: list[Row]


@dataclass(frozen=True)
class Kind:
    """A kind of failure, with how often it happened and a few examples."""

    title: str
    meaning: str
    count: int
    examples: list[Example]


def failures_to_read(conditions: Sequence[Condition]) -> list[Kind]:
    found: dict[str, list[list[tuple[Condition, int]]]] = {kind: [] for kind in _KINDS}
    for condition in shuffled(conditions, "examples"):
        episodes = condition.episodes
        kinds = (
            episodes["diagnosis"].fillna("not_diagnosed").where(episodes["correct"] == 0, episodes["status"])
        )
        for kind, rows in kinds.groupby(kinds).groups.items():
            if kind in found:
                found[kind].append([(condition, row) for row in rows])
    return [
        Kind(title_of(kind), _KINDS[kind], sum(map(len, groups)), _examples(groups))
        for kind, groups in found.items()
        if groups
    ]


def _examples(groups: list[list[tuple[Condition, int]]]) -> list[Example]:
    """Takes an episode from each run in turn, so that the examples show different models and guides."""
    groups = [shuffled(group, "examples", number) for number, group in enumerate(groups[:_OF_EACH_KIND])]
    chosen = [one for turn in zip_longest(*groups) for one in turn if one][:_OF_EACH_KIND]
    return [_example(condition, row) for condition, row in chosen]


def _example(condition: Condition, row: int) -> Example:
    episode = condition.episodes.loc[row]
    log = next(one for one in condition.logs if one.location == episode["log"])
    place = f"Sample {episode['sample_id']}, epoch {episode['epoch']}, of {log.name}"
    truth, answer, steps = episode["equation"], episode["answer"], []
    try:
        sample = whole_sample(log.location, episode["sample_id"], int(episode["epoch"]))
        account, turning_point = _account(sample)
        if STORE_KEY in sample.store:
            record = episode_record(sample)
            truth, answer = record.equation.text, record.answer  # a summary cuts long ones
            steps = [_for_reading(step, turning_point) for step in step_rows(sample)]
    except Exception as error:
        account = unreadable(log.name, error)
    return Example(str(condition.name), place, truth, answer, account, steps)


def _account(sample: EvalSample) -> tuple[str, int | None]:
    """What went wrong, and at which step. Older logs hold no account, so their steps are diagnosed anew."""
    if sample.error:
        return without_paths(sample.error.message)[:_LONGEST_ERROR], None
    logged = metadata_of(sample, "diagnosis")
    if "account" in logged:
        return logged["account"], logged.get("turning_point")
    found = diagnose(episode_record(sample))
    if logged.get("outcome", found.outcome) != found.outcome:
        advice = "This version diagnoses it differently; `inspect score` brings the log up to date."
        return f"{advice} {found.account}", found.turning_point
    return found.account, found.turning_point


def _for_reading(step: Row, turning_point: int | None) -> Row:
    step = step | {"went_wrong": step["position"] == turning_point}
    if step["kind"] == "tooluse":  # a traceback names files
        step["detail"] = without_paths(step["detail"] or "")
    return step
