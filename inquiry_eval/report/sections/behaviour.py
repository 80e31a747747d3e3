"""Tables of means: the paper's Tables 3, 4, 6, 10 and 11, our own further scores, and the user's."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from inquiry_eval.report.data.episodes import OWN_SCORE
from inquiry_eval.report.data.results import Condition
from inquiry_eval.report.render.tables import table_of
from inquiry_eval.report.sections.section import Section, columns_of, dagger, line
from inquiry_eval.report.stats.statistics import Mean, mean_and_sem
from inquiry_eval.report.text import lines, one_line, title_of, with_sem, without_paths

_HOW_TO_READ = "Each is a mean ± its standard error, over the equations to which it applies; n counts them."
_MOST_LABELS = 6


@dataclass(frozen=True)
class Topic:
    title: str
    text: str
    keys: tuple[str, ...]
    form: str = ".2f"
    is_of_thoughts: bool = False


TOPICS = {
    "partial_credit": Topic(
        "Partial credit",
        "Prediction is the share of 100 fixed points at which the answer is within 1% of the truth. Terms "
        "found is the share of the truth's terms that the answer has, and so for the laws and boundaries of "
        "regimes. Of the boundaries that it missed, those guessed are the share that the data had left open.",
        ("prediction", "terms_found", "laws_found", "boundaries_found", "boundaries_guessed"),
    ),
    "step_counts": Topic(
        "Step counts",
        "Steps in an episode, as in the paper's Table 3. Nothing could be taken from an unusable reply. Tool "
        "calls are those to tools such as Python. Empty advice is a tutor's that held nothing.",
        (
            "experiments",
            "thoughts",
            "hypotheses",
            "verdicts",
            "unusable_replies",
            "tool_calls",
            "empty_advice",
        ),
        ".1f",
    ),
    "exploration": Topic(
        "Exploration",
        "Shares of the learner's own experiments, as in the paper's Table 4. A strategic one changes one "
        "input from the last experiment, a repeated point was tried before, and the rest are random. A "
        "controlled one differs in one input from any earlier experiment.",
        ("strategic", "repeated_point", "random", "controlled"),
    ),
    "hypotheses": Topic(
        "Hypotheses",
        "Of the episodes with two or more hypotheses, the share in which one repeats an earlier one, changes "
        "only its numbers, or changes its terms, as in the paper's Table 6.",
        ("repeated_hypothesis", "numerical_modification", "term_modification"),
    ),
    "reasoning": Topic(
        "Reasoning",
        "Shares of Thoughts, as in the paper's Table 10. A quantitative Thought says how much the output "
        "changes with an input, a qualitative one only in which direction, and a statement only restates "
        "what was observed. Cause effect is the first two together. Claims true is the share of Thoughts "
        "with a checkable claim that the observations bear out. A confounded Thought credits a change to one "
        "input although others moved too.",
        ("quantitative", "qualitative", "statement", "cause_effect", "claims_true", "confounded"),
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
        "Knowable after is the observation after which only the truth still fitted. Bits ratio is what the "
        "experiments gained, as a share of what the best would have. Hypotheses fit is the share that fitted "
        "the data when stated, and kept refuted the share of refuted ones that were stated again. Solved "
        "early is the share of solved episodes that stated the truth before the data had singled it out.",
        ("knowable_after", "bits_ratio", "hypotheses_fit", "kept_refuted", "solved_early"),
    ),
}


def means(conditions: Sequence[Condition], topic: Topic) -> Section | None:
    found = {
        one: {key: mean_and_sem(one.equations.get(key, [])) for key in topic.keys}
        for one in conditions
        if any(map(one.has, topic.keys))
    }
    return _section(topic, found, {key: title_of(key) for key in topic.keys})


def own_scores(conditions: Sequence[Condition]) -> Section | None:
    """The means of the user's scorers or, for one that gives labels, the shares of the commonest."""
    columns = sorted({name for one in conditions for name in one.scored if name.startswith(OWN_SCORE)})
    found: dict[Condition, dict[str, Mean]] = {}
    for column in columns:
        values = {one: one.scored[column].dropna() for one in conditions if one.has(column)}
        if all(pd.api.types.is_float_dtype(own) for own in values.values()):
            for one in values:
                found.setdefault(one, {})[column] = mean_and_sem(one.equations[column])
            continue
        labels = Counter(str(label) for own in values.values() for label in own)
        for label, _ in labels.most_common(_MOST_LABELS):
            for one, own in values.items():
                shares = (own.map(str) == label).groupby(one.scored["equation_id"]).mean()
                found.setdefault(one, {})[f"{column} = {label[:30]}"] = mean_and_sem(shares)
    titles = {key: one_line(key.removeprefix(OWN_SCORE)) for own in found.values() for key in own}
    text = (
        "The scores of other scorers than ours. C counts as 1, P as 0.5, and I and N as 0. For a scorer that "
        f"gives labels, the figures are the shares of up to {_MOST_LABELS} of the commonest."
    )
    in_order = {one: found[one] for one in conditions if one in found}
    return _section(Topic("Your own scorers", text, tuple(titles)), in_order, titles)


def _section(
    topic: Topic, found: Mapping[Condition, Mapping[str, Mean]], titles: Mapping[str, str]
) -> Section | None:
    if not found:
        return None
    data, shown = [], []
    for one, own in found.items():
        support = max(mean.support for mean in own.values())
        row, cells = columns_of(one) | {"support": support}, {}
        for key in topic.keys:
            mean = own.get(key) or mean_and_sem([])
            row |= {key: mean.value, f"{key}_sem": mean.sem, f"{key}_n": mean.support}
            fewer = f"n = {mean.support}" if 0 < mean.support < support else ""
            cells[titles[key]] = lines(with_sem(mean, topic.form), fewer)
        cells["n"] = f"{support}{dagger(one)}"
        if topic.is_of_thoughts:
            labellers = sorted(set(one.scored["labelled_by"].dropna()) - {"none"})
            row["labelled_by"] = cells["Labelled by"] = one_line(without_paths(", ".join(labellers)))
        data.append(row)
        shown.append(line(one, cells))
    optional = ["n", "Labelled by"]
    if len(found) > 1:
        optional += list(titles.values())[1:]  # the first stays, so that the table has a column
    table = table_of(data, shown, prose=["Labelled by"], optional=optional)
    return Section(topic.title, f"{topic.text} {_HOW_TO_READ}", table)
