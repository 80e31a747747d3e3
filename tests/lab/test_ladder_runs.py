"""The ladder, and its rules on a user's own equations, through `Lab`."""

import math

import pytest
from playing import PAPER_GUIDES, PROTOCOLS, play_out

from inquiry_eval import InquiryError, Lab
from inquiry_eval.steps import Observation, Unusable


def played(lab, learner="climber"):
    chat = lab.conversation(lab.problems[0])
    play_out(chat, learner)
    return chat.episode.record


def assert_solved_in_range(record):
    assert record.outcome == "correct" and not any(isinstance(step, Unusable) for step in record.steps)
    assert record.observations
    for observation in record.observations:
        for name, (low, high) in record.equation.ranges.items():
            assert low <= observation.values[name] <= high


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("guide", PAPER_GUIDES)
def test_every_guide_and_protocol(guide, protocol):
    assert_solved_in_range(played(Lab(guide, equations="ladder", levels=2, count=1, protocol=protocol)))


@pytest.mark.parametrize("guide", PAPER_GUIDES)
def test_the_budget_follows_the_level_under_every_guide(guide):
    provenance = Lab(guide, equations="ladder", levels="1,2,5", count=3).provenance
    assert provenance["observations"] == {f"level {level}": math.ceil(1.5 * level) + 4 for level in (1, 2, 5)}


@pytest.mark.parametrize(
    "setting",
    [
        {"equations": "ladder_functions", "levels": 1},
        {"split": "test"},
        {"seed": 9},
        {"naming": "abstract"},
        {"distractors": 1},
        {"noise": 0.001},
        {"digits": 6},
        {"enforce_ranges": True},
        {"shots": 3},
        {"schedule": "4-2"},
        {"budget": "12"},
        {"verifier": "data"},
        {"verifier": "none"},
        {"verdicts": 1},
        {"calculator": True},
        {"python": True},
        {"history": "verbatim"},
    ],
    ids=str,
)
@pytest.mark.parametrize("guide", ["il", "gil"])
def test_every_setting(guide, setting):
    assert_solved_in_range(played(Lab(guide, **{"equations": "ladder", "levels": 2, "count": 1} | setting)))


def test_a_replay_shows_the_same_observations():
    arguments = {"equations": "ladder", "levels": 2, "count": 1}
    first = played(Lab("il", **arguments))
    again = played(Lab("ao", records={first.equation.name: [first]}, **arguments))
    assert [one.result for one in again.observations] == [one.result for one in first.observations]


def test_a_replay_cannot_bring_in_experiments_outside_enforced_ranges(tmp_path):
    file = tmp_path / "mine.json"
    file.write_text('[{"equation": "y = a*b + a", "ranges": {"a": [2, 5], "b": [2, 5]}}]', encoding="utf-8")
    free = Lab("il", equations=str(file))
    chat = free.conversation(free.problems[0])
    chat.reply("Action: set(a=3, b=0)")
    arguments = {"equations": str(file), "records": {"eq-001": [chat.episode.record]}}
    assert played(Lab("ao", **arguments)).observations[0].result == 3
    with pytest.raises(InquiryError, match="eq-001 has an experiment with b outside its enforced range"):
        Lab("ao", enforce_ranges=True, **arguments)


@pytest.mark.parametrize("levels", [0, "2,65", "1-8"])
def test_a_bad_level_is_refused_with_the_true_limits(levels):
    with pytest.raises(InquiryError, match=r"levels cannot be .* (equal to (1|64)|valid integer)"):
        Lab("il", equations="ladder", levels=levels)


@pytest.mark.parametrize("learner", ["systematic", "novice"])
def test_the_other_learners_keep_in_range(learner):
    record = played(Lab("gil", equations="ladder", levels=4, count=1), learner)
    assert record.end == "finished" and not any(isinstance(step, Unusable) for step in record.steps)


@pytest.mark.parametrize(
    ("columns", "arguments"),
    [(', "enforce_ranges": true, "digits": 3', {}), ("", {"enforce_ranges": True, "digits": 3})],
    ids=["in the file", "as arguments"],
)
def test_a_users_own_equation_can_enforce_its_ranges_and_digits(tmp_path, columns, arguments):
    file = tmp_path / "mine.json"
    file.write_text(f'[{{"equation": "y = 1/x", "ranges": {{"x": [2, 5]}}{columns}}}]', encoding="utf-8")
    lab = Lab("il", equations=str(file), **arguments)
    chat = lab.conversation(lab.problems[0])
    chat.reply("Action: set(x=1)")
    chat.reply("Action: set(x=3)")
    assert [type(step) for step in chat.episode.record.steps].count(Observation) == 1
    assert "Observation: {x: 3, y: 0.333}" in chat.request()[-1].content
