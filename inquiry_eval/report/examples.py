"""A few episodes of each kind of failure, to read."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from inquiry_eval.report.episodes import Row, score_of, whole_sample
from inquiry_eval.report.logs import unreadable
from inquiry_eval.report.results import Condition
from inquiry_eval.report.sections.failures import FAILURES
from inquiry_eval.report.step_rows import step_rows
from inquiry_eval.seeding import shuffled

_OF_EACH_KIND = 3
_KINDS = FAILURES | {
    "not_diagnosed": "it was not solved, and the log has no diagnosis",
    "error": "the episode met an error, and has no score",
}


@dataclass(frozen=True)
class Example:
    run: str
    episode: Row
    account: str
    steps: list[Row]


@dataclass(frozen=True)
class Kind:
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
        Kind(kind.replace("_", " ").capitalize(), _KINDS[kind], sum(map(len, groups)), _examples(groups))
        for kind, groups in found.items()
        if groups
    ]


def _examples(groups: list[list[tuple[Condition, int]]]) -> list[Example]:
    """One from each condition in turn, so that they show different models and methods."""
    groups = [shuffled(group, "examples", number) for number, group in enumerate(groups[:_OF_EACH_KIND])]
    chosen = [one for turn in zip_longest(*groups) for one in turn if one][:_OF_EACH_KIND]
    return [_example(condition, row) for condition, row in chosen]


def _example(condition: Condition, row: int) -> Example:
    episode = condition.episodes.loc[row].dropna().to_dict()
    try:
        sample = whole_sample(episode["log"], episode["sample_id"], int(episode["epoch"]))
        steps = step_rows(sample)
    except Exception as error:
        return Example(str(condition.name), episode, unreadable(episode["log"], error), [])
    diagnosis = score_of(sample, "diagnosis")
    # The explanation's first paragraph is the outcome's name, and then an account of it.
    account = ((diagnosis and diagnosis.explanation) or "").partition("\n\n")[0]
    account = account.partition(". ")[2].replace("`", "")
    return Example(str(condition.name), episode, episode.get("error", account), steps)
