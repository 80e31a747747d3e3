"""A few episodes of each kind of failure, to read."""

from collections import defaultdict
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
from inquiry_eval.report.sections.findings import by_model
from inquiry_eval.report.stats.causes import FAILURES, commonest_causes
from inquiry_eval.report.text import title_of, without_paths
from inquiry_eval.seeding import shuffled

_OF_EACH_KIND = 3
_LONGEST_TEXT = 2000  # of an error here, and of a rejected reply in a log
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
    picture: str | None
    """SVG of the truth beside the answer, from a world that can draw itself."""


@dataclass(frozen=True)
class Kind:
    """A kind of failure, with how often it happened and a few examples."""

    title: str
    meaning: str
    count: int
    examples: list[Example]


def failures_to_read(conditions: Sequence[Condition]) -> list[Kind]:
    found: dict[str, dict[Condition, list[int]]] = {kind: {} for kind in _KINDS}
    for condition in shuffled(conditions, "examples"):
        episodes = condition.episodes
        kinds = (
            episodes["diagnosis"].fillna("not_diagnosed").where(episodes["correct"] == 0, episodes["status"])
        )
        for kind, rows in kinds.groupby(kinds).groups.items():
            if kind in found:
                found[kind][condition] = list(rows)
    # A finding names each model's commonest failure, so that always has an episode of the model.
    named: dict[str, list[Condition]] = defaultdict(list)
    for group in by_model(conditions).values():
        for cause in commonest_causes(group)[0]:
            named[cause] += [one for one in found[cause] if one in group][:1]
    return [
        Kind(title_of(kind), _KINDS[kind], sum(map(len, rows.values())), _examples(rows, named[kind]))
        for kind, rows in found.items()
        if rows
    ]


def _examples(rows: dict[Condition, list[int]], needed: list[Condition]) -> list[Example]:
    """Takes an episode from each run in turn, those that are needed first."""
    count = max(_OF_EACH_KIND, len(needed))
    runs = list(dict.fromkeys([*needed, *rows]))[:count]
    groups = [[(run, row) for row in shuffled(rows[run], "examples", at)] for at, run in enumerate(runs)]
    return [_example(*one) for one in [one for turn in zip_longest(*groups) for one in turn if one][:count]]


def _example(condition: Condition, row: int) -> Example:
    episode = condition.episodes.loc[row]
    log = next(one for one in condition.logs if one.location == episode["log"])
    place = f"Sample {episode['sample_id']}, epoch {episode['epoch']}, of {log.name}"
    truth, answer, steps, picture = episode["equation"], episode["answer"], [], None
    try:
        sample = whole_sample(log.location, episode["sample_id"], int(episode["epoch"]))
        account, turning_point = _account(sample)
        if STORE_KEY in sample.store:
            record = episode_record(sample)
            truth, answer = record.equation.text, record.answer  # a summary cuts long ones
            steps = [_for_reading(step, turning_point) for step in step_rows(sample)]
            picture = record.equation.picture(answer, [seen.values for seen in record.experiments])
    except Exception as error:
        account = unreadable(log.name, error)
    return Example(str(condition.name), place, truth, answer, account, steps, picture)


def _account(sample: EvalSample) -> tuple[str, int | None]:
    """What went wrong, and at which step. Older logs hold no account, so their steps are diagnosed anew."""
    if sample.error:
        return _marked(without_paths(sample.error.message)), None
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
    if step["kind"] == "unusable":
        step["detail"] = _marked(step["detail"] or "")
    return step


def _marked(text: str) -> str:
    """The text, or its start with a mark. One that just fills the limit was cut when it was logged."""
    return text if len(text) < _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 1]}… [the rest is cut]"
