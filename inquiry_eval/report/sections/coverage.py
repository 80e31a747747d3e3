"""What was run, and what of it has no score."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from inquiry_eval.report.episodes import STATUSES
from inquiry_eval.report.results import Condition
from inquiry_eval.report.sections.section import Section, labels
from inquiry_eval.report.setups import listed
from inquiry_eval.report.tables import table_of
from inquiry_eval.report.text import counted

_WORDS = dict(zip(STATUSES, ("scored", "errored", "unfinished", "excluded"), strict=True))


def summary(conditions: Sequence[Condition]) -> str:
    counts = sum((Counter(_counts(one)) for one in conditions), Counter[str]())
    parts = [f"{counts[word]:,} {word}" for word in _WORDS.values() if counts[word] or word != "excluded"]
    logs = counted(sum(len(one.runs) for one in conditions), "log")
    return f"{counted(counts.total(), 'episode')} in {logs}: {', '.join(parts)}."


def missing_episodes(conditions: Sequence[Condition]) -> Section | None:
    counts = {one: _counts(one) for one in conditions if one.unscored}
    if not counts:
        return None
    return Section(
        "Episodes with no score",
        "These episodes met an error, were not finished, or were excluded in the log. They are left out of "
        "every figure below, and are not counted as wrong. If they were the harder ones, accuracy is "
        "overstated.",
        table_of(
            [one.name.columns | own for one, own in counts.items()],
            (
                (labels(one), {word.capitalize(): f"{count:,}" for word, count in own.items()})
                for one, own in counts.items()
            ),
        ),
    )


def runs(conditions: Sequence[Condition]) -> Section:
    data, shown = [], []
    for one in conditions:
        setup = one.setup
        facts: dict[str, Any] = {"logs": len(one.runs), "equations": len(one.equations), **_counts(one)}
        facts |= {"verifier": one.verifier, "task_version": setup.version, "fingerprint": setup.fingerprint}
        decoding = listed(setup.decoding)
        data.append(
            one.name.columns
            | facts
            | {"model_id": setup.model_id, "decoding": decoding}
            | {"locations": " ".join(run.location for run in one.runs)}
        )
        cells = {
            name.replace("_", " ").capitalize(): str(value)
            for name, value in facts.items()
            if name not in ("errored", "unfinished", "excluded")
        }
        shown.append((labels(one) | {"Decoding": decoding}, cells))
    return Section(
        "Runs",
        "Logs share a row only if every setting agrees. Their episodes then count as further attempts at the "
        "same equations. A setup names the settings that differ from the defaults, or between runs.",
        table_of(data, shown),
    )


def _counts(condition: Condition) -> dict[str, int]:
    counts = Counter(condition.episodes["status"].tolist())
    return {word: counts[status] for status, word in _WORDS.items()}
