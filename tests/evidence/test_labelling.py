"""The entry points that a guide calls in mid-episode."""

from fractions import Fraction

import pytest
from inspect_ai.log import read_eval_log_samples
from playing import ROOT

from inquiry_eval import Observation, Thought, episode_record
from inquiry_eval.analysis.behaviour import behaviour_of
from inquiry_eval.evidence.hypotheses import first_misfit
from inquiry_eval.evidence.labelling import Labeller


@pytest.mark.parametrize("guide", ["gil", "il"])
def test_labels_given_step_by_step_are_those_of_the_scorer(guide):
    samples = read_eval_log_samples(ROOT / "logs" / f"smollm3-{guide}.eval", exclude_fields={"events"})
    for record in map(episode_record, samples):
        known, steps = record.equation, record.steps
        labeller = Labeller(known.inputs, known.output, record.noise, known.digits, ranges=known.ranges)
        at_the_time = [labeller.labels(steps[: position + 1])[-1] for position in range(len(steps))]
        assert [" ".join(label.words) for label in at_the_time] == behaviour_of(record).labels


SEEN = [Observation({"A": Fraction(a)}, Fraction(b)) for a, b in ((3, "1"), (1, "0.333"), (30, "10.4"))]


@pytest.mark.parametrize(
    ("hypothesis", "precision", "expected"),
    [
        ("B = A/3", {}, SEEN[1]),
        ("B = A/3", {"digits": 3}, SEEN[2]),
        ("B = A/3", {"digits": 3, "noise": 0.02}, None),
        ("A", {}, SEEN[0]),
        ("perhaps a third", {}, None),
    ],
)
def test_the_first_observation_that_refutes_a_hypothesis(hypothesis, precision, expected):
    assert first_misfit(hypothesis, [Thought("Hmm."), *SEEN], ["A"], "B", **precision) is expected
