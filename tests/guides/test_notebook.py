import pickle
from fractions import Fraction

import pytest
from playing import member, record_of

from inquiry_eval import (
    Ask,
    Episode,
    Hypothesis,
    InquiryError,
    Lab,
    Observation,
    Run,
    Set,
    Tell,
    Thought,
    gil,
    il,
)
from inquiry_eval.analysis.behaviour import behaviour_of

STEPS = [
    Set({"A": 1, "B": 2, "C": 2}),
    Set({"A": 3}),
    Thought("Increasing A from 1 to 3 decreased D."),
    Hypothesis("D = A*B*C"),
    Set({"A": 3}),
]


def notebook_of(truth, *steps, **settings):
    episode = Episode(member(truth), il, **settings)
    for step in steps:
        episode.answer(step)
    return episode.notebook


def test_two_worlds_with_the_same_observations_give_the_same_notebook():
    def all_that_it_says(notebook):
        guesses = ("D = A + B + C", "D = A + B*C", "D = A*B*C", "?")
        return (
            [notebook.misfit(guess) for guess in guesses],
            [notebook.predict(guess, {"A": 5, "B": 6, "C": 7}) for guess in guesses],
            list(map(notebook.labels, notebook.steps)),
            notebook.text(),
            pickle.dumps(notebook),
        )

    one, other = (notebook_of(truth, *STEPS) for truth in ("D = A + B + C", "D = A + B*C"))
    assert all_that_it_says(one) == all_that_it_says(other)
    assert all_that_it_says(one)[:2] == ([None, None, one.observations[0], None], [18, 47, 210, None])


def test_its_labels_are_the_scorers():
    notebook = notebook_of("D = A + B + C", *STEPS)
    labels = [" ".join(notebook.labels(step)) for step in notebook.steps]
    assert labels == behaviour_of(record_of("D = A + B + C", *STEPS)).labels
    assert "claim_false" in labels[4] and labels[-1] == "repeated_point"
    with pytest.raises(InquiryError, match="own steps"):
        notebook.labels(Thought("never said"))


def test_the_truth_fits_within_noise_and_a_point_needs_every_input():
    notebook = notebook_of("D = A/B + C", *STEPS, noise=0.1)
    assert notebook.noise == 0.1 and notebook.misfit("D = A/B + C") is None and notebook.misfit("D = 9")
    assert notebook.predict("D = A/B", {"A": 0.1, "B": 3, "C": 0}) == Fraction(1, 30)
    with pytest.raises(InquiryError, match="none for B"):
        notebook.predict("D = A", {"A": 1})


def attentive(notebook):
    for move in gil(notebook):
        yield move
        if isinstance(move, Ask) and Hypothesis in move.kinds:
            if clash := notebook.misfit(notebook.hypotheses[-1]):
                yield Tell(f"Check that against this: {notebook.text([clash])}", tag="misfit")
        elif isinstance(move, Ask) and "claim_false" in notebook.labels(notebook.steps[-1]):
            yield Tell("Read the last two observations again.", tag="misread")
    yield Ask({Thought}, "What will you do differently next time?", tag="lesson")


def test_a_guide_given_as_a_function_responds_to_the_learner():
    lab = Lab(attentive, variables=3, schedule=2, prompts={"thought": "Well?"})
    chat = lab.conversation(next(one for one in lab.problems if one.key == "D = A + B + C"))
    answers = []
    for reply in (
        *("set(A=1, B=2, C=2)", "Thought: D is 5.", "set(A=3)", "Thought: Increasing A decreased D."),
        *("Hypothesis: D = A", "finish(D = A)", "Thought: Check more."),
    ):
        chat = pickle.loads(pickle.dumps(chat))
        chat.reply(reply)
        answers.append(chat.messages[-1].content)
    assert "Well?" in answers[0] and answers[3].startswith("Read the last two")
    assert answers[4].startswith(
        "Check that against this: Observation: {A: 1, B: 2, C: 2, D: 5}\nVerdict: no"
    )
    assert answers[5].startswith("What will you do") and chat.request() is None
    assert chat.episode.record.debrief == (Thought("Check more.", "lesson"),)


def on_a_repeat(notebook):
    for _ in range(3):
        yield Ask({Set})
        yield Run()
        if isinstance(notebook.steps[-1], Observation) and "repeated_point" in notebook.labels(
            notebook.steps[-1]
        ):
            yield Ask({Hypothesis})


@pytest.mark.parametrize("protocol", ["text", "tools", "single_prompt"])
def test_a_step_that_no_rehearsal_met_is_offered_and_explained_when_it_is_asked_for(protocol):
    lab = Lab(on_a_repeat, count=1, protocol=protocol)
    chat, rule = lab.conversation(lab.problems[0]), "is your current guess at the equation"
    chat.reply("set(A=1)")
    assert rule not in str(chat.messages) and "hypothesis" not in str(chat.tools)
    chat.reply("set(A=1)")
    assert chat.messages[-1].content.count(rule) == 1
    assert ("hypothesis" in [tool["name"] for tool in chat.tools]) == (protocol == "tools")
