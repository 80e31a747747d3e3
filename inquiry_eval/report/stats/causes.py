"""The causes of failure in words, and which of them is commonest."""

from collections import Counter
from collections.abc import Sequence

from inquiry_eval.report.data.results import Condition

FAILURES = {
    "no_answer": "the episode ended without a readable answer",
    "abandoned": "the learner stated the true equation, and then finished with another",
    "guessed": "the learner gave a wrong answer without running any experiment",
    "contradicts_data": "one of the learner's own observations refutes its answer",
    "underdetermined": "the answer fits, but the experiments had not singled out the truth",
    "outside_family": "the answer fits, but is not among the equations from which the truth was drawn, and "
    "among those the experiments had singled it out",
    "fits_data": "the answer is wrong, but no observation refutes it",
}
REASONS = {
    "format": "the replies could not be read",
    "cut_off": "the replies were cut off at the token limit",
    "limit": "a limit on calls, tokens, time or context was reached",
    "stopped": "the agent stopped without finishing",
}


def commonest_causes(runs: Sequence[Condition]) -> tuple[list[str], int, int]:
    """The causes of failure that share first place, how many episodes each has, and how many failed."""
    causes = Counter(cause for one in runs for cause in one.scored["diagnosis"].tolist() if cause in FAILURES)
    most = max(causes.values(), default=0)
    return [cause for cause in FAILURES if 0 < causes[cause] == most], most, causes.total()
