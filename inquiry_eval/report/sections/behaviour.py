"""The behaviour tables: the paper's Tables 3, 4, 6, 10 and 11, and the use made of evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

from inquiry_eval.report.results import Condition
from inquiry_eval.report.sections.section import Section, labels
from inquiry_eval.report.statistics import mean_and_sem
from inquiry_eval.report.tables import table_of
from inquiry_eval.report.text import one_line, with_sem


@dataclass(frozen=True)
class Topic:
    title: str
    text: str
    keys: tuple[str, ...]
    form: str = ".2f"
    is_of_thoughts: bool = False


TOPICS = {
    "step_counts": Topic(
        "Step counts",
        "Steps in an episode, as in the paper's Table 3.",
        ("experiments", "thoughts", "hypotheses", "verdicts", "unusable_replies"),
        ".1f",
    ),
    "exploration": Topic(
        "Exploration",
        "Shares of the learner's own experiments, as in the paper's Table 4. A strategic one changes one "
        "input from the last experiment, and a controlled one from any earlier experiment.",
        ("strategic", "repeated_point", "random", "controlled"),
    ),
    "hypotheses": Topic(
        "Hypotheses",
        "Shares of the episodes with two or more hypotheses (the support) in which each kind occurs, as in "
        "the paper's Table 6.",
        ("repeated_hypothesis", "numerical_modification", "term_modification"),
    ),
    "reasoning": Topic(
        "Reasoning",
        "Shares of Thoughts, as in the paper's Table 10. Cause effect is quantitative plus qualitative.",
        ("quantitative", "qualitative", "statement", "cause_effect"),
        is_of_thoughts=True,
    ),
    "verification": Topic(
        "Verification",
        "The share of Thoughts that test a hypothesis, of those tests that calculate, and of those "
        "calculations that are correct, as in the paper's Table 11.",
        ("verification", "calculation", "calculation_correct"),
        is_of_thoughts=True,
    ),
    "evidence": Topic(
        "Use of evidence",
        "The observation after which the truth could have been known, the bits that an experiment gained as "
        "a share of the best available, the share of hypotheses that fitted the data when stated, and the "
        "share of refuted ones that were kept.",
        ("knowable_after", "bits_ratio", "hypotheses_fit", "kept_refuted"),
    ),
}


def means(conditions: Sequence[Condition], topic: Topic) -> Section | None:
    data, shown = [], []
    for one in conditions:
        if not any(map(one.has, topic.keys)):
            continue
        found = {key: mean_and_sem(one.equations.get(key, [])) for key in topic.keys}
        support = max(mean.support for mean in found.values())
        row, cells = one.name.columns, {}
        for key, mean in found.items():
            row |= {key: mean.value, f"{key}_sem": mean.sem, f"{key}_n": mean.support}
            own_support = f"\nn = {mean.support}" * (0 < mean.support < support)
            cells[key.replace("_", " ").capitalize()] = with_sem(mean, topic.form) + own_support
        cells["Support"] = f"{support}{'†' * bool(one.unscored)}"
        if topic.is_of_thoughts:
            labellers = sorted(set(one.scored["labelled_by"].dropna()) - {"none"})
            row["labelled_by"] = cells["Labelled by"] = one_line(", ".join(labellers))
        data.append(row)
        shown.append((labels(one), cells))
    text = (
        f"{topic.text} Mean ± SEM over the equations to which a figure applies; the support or n counts them."
    )
    return Section(topic.title, text, table_of(data, shown)) if data else None
