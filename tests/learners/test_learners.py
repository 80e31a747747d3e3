import pytest
from playing import play_out

from inquiry_eval import Equation, Lab
from inquiry_eval.analysis.behaviour import behaviour_of
from inquiry_eval.analysis.diagnosis import diagnose
from inquiry_eval.equations.numeric.fitting import fits
from inquiry_eval.guides.built_in import GUIDES
from inquiry_eval.steps import is_learners


def records(name, guide="il", limit=None, **arguments):
    lab = Lab(guide, **arguments)
    chats = [lab.conversation(problem) for problem in lab.problems[:limit]]
    for chat in chats:
        play_out(chat, name)
    return [chat.episode.record for chat in chats]


def solved(played):
    return sum(record.outcome == "correct" for record in played)


@pytest.mark.parametrize(
    "guide", ["ao", *(pytest.param(name, marks=pytest.mark.slow) for name in GUIDES if name != "ao")]
)
def test_ideal_solves_all_of_core(guide):
    assert solved(records("ideal", guide)) == 174


@pytest.mark.parametrize(("guide", "guesses"), [("il", 1), ("gil", 4), ("il_matched", 4), ("il_ver", 20)])
def test_the_guesser_solves_one_equation_for_each_guess_that_it_is_allowed(guide, guesses):
    assert solved(records("guesser", guide, variables=3)) == guesses


@pytest.mark.parametrize("arguments", [{"variables": 3}, {"equations": "ladder", "levels": 1}], ids=str)
def test_the_guesser_says_the_same_whatever_it_observes(arguments):
    played = records("guesser", "gil", limit=10, **arguments)
    said = {repr(list(filter(is_learners, one.steps))) for one in played if not solved([one])}
    assert len(said) == 1


@pytest.mark.parametrize(
    "arguments",
    [
        {"equations": "nested"},
        {"equations": "intercept"},
        {"equations": "coefficients"},
        {"equations": "wide", "variables": 6},
        {"distractors": 2, "variables": "3,4"},
        {"noise": 0.02},
        {"calculator": True, "verifier": "data"},
    ],
    ids=str,
)
def test_ideal_solves_the_other_sets(arguments):
    assert solved(records("ideal", limit=30, **arguments)) == 30


def test_ideal_gains_more_from_each_experiment_than_the_others():
    ratios = {
        name: sum(diagnose(record).values["bits_ratio"] for record in records(name, limit=30)) / 30
        for name in ("ideal", "systematic", "novice")
    }
    assert ratios["ideal"] > 0.99 and max(ratios["systematic"], ratios["novice"]) < 0.9


def test_systematic_changes_one_input_at_a_time_from_all_ones():
    played = records("systematic", "gil", limit=30)
    assert solved(played) == 30
    for record in played:
        assert set(record.observations[0].values.values()) == {1}
        assert behaviour_of(record).values["strategic"] == pytest.approx(1 - 1 / len(record.observations))


def test_novice_fits_only_its_latest_observation():
    played = records("novice")
    assert solved(played) == 0
    for record in played:
        answer, latest = Equation.parse(record.answer), record.observations[-1]
        assert fits(answer.expression, latest.values, latest.result, 0)
