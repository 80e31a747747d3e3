import pytest
from playing import chat_for

from inquiry_eval import Lab, Unusable
from inquiry_eval.guides.built_in import GUIDES


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"schedule": "4,2"},
        {"budget": 9},
        {"verdicts": 2},
        {"verdicts": 10},
        {"verifier": "none"},
        {"equations": "ladder", "levels": "1,8"},
    ],
    ids=str,
)
def test_il_matched_has_what_gil_has(arguments):
    guided, control = (Lab(guide, count=6, **arguments).provenance for guide in ("gil", "il_matched"))
    keys = ("observations", "verdicts", "verifier", "told_the_form")
    assert [control[key] for key in keys] == [guided[key] for key in keys]
    assert control["told_the_form"]


def test_the_papers_free_guides_are_not_told_the_operators():
    assert not Lab("il_ver", count=3).provenance["told_the_form"]


def test_il_matched_is_told_how_many_verdicts_it_has():
    assert "at most 3 verdicts" in chat_for("il_matched").messages[0].content


@pytest.mark.parametrize(("equations", "is_true"), [("core", True), ("intercept", False), ("science", False)])
def test_variables_and_operators_are_named_only_where_that_is_all(equations, is_true):
    lab = Lab("il", equations=equations, count=3)
    opening = lab.conversation(lab.problems[0]).messages[0].content
    assert ("made of variables and operators" in opening) == is_true


@pytest.mark.parametrize("guide", GUIDES)
def test_every_guide_states_the_ladders_budget(guide):
    lab = Lab(guide, equations="ladder", levels=4, count=1)
    assert "Budget: 10." in lab.conversation(lab.problems[0]).messages[0].content


def out_of_observations():
    chat = chat_for("il_matched", budget=3)
    for value in range(3):
        chat.reply(f"Action: set(A=2, B=3, C={value})")
    return chat


def test_il_matched_can_use_its_verdicts_after_the_last_observation_as_gil_does():
    chat = out_of_observations()
    for guess in ("A", "B", "C", "A + B"):
        chat.reply(f"Hypothesis: D = {guess}")
    assert len(chat.episode.notebook.verdicts) == 3 and isinstance(chat.episode.notebook.steps[-1], Unusable)
    chat.reply("Action: finish(D = -A*B - C)")
    assert (chat.episode.record.outcome, chat.episode.record.closed_by) == ("correct", "budget")


@pytest.mark.parametrize("reply", ["", "Thought: Hm.", "Hypothesis: D = A + Z{}"])
def test_a_learner_that_waits_for_ever_is_asked_for_its_answer(reply):
    chat, number = out_of_observations(), 0
    while not chat.episode.ask().is_final:
        chat.reply(reply.format(number := number + 1))
    chat.reply("Action: finish(D = -A*B - C)")
    assert chat.episode.record.outcome == "correct"
