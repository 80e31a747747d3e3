import pytest
from playing import DATA, chat_for, play_out

from inquiry_eval import Advice, Consult, Episode, Equation, Hypothesis, InquiryError, Lab, Poll, Set, Submit

PLUGIN = str(DATA / "tutored.py")


def test_a_function_plays_a_role():
    asked = []
    roles = {"tutor": lambda prompt: asked.append(prompt) or f"Question {len(asked)}"}
    chat = chat_for("socratic", plugin=PLUGIN, schedule="1-1", roles=roles)
    assert asked == []
    play_out(chat, "novice")
    assert chat.episode.notebook.advice == ("Question 1", "Question 2")
    assert [step.prompt for step in chat.episode.record.steps if isinstance(step, Advice)] == asked


def test_a_role_with_no_function_is_named():
    with pytest.raises(InquiryError, match=r"roles=\{'tutor'"):
        play_out(chat_for("socratic", plugin=PLUGIN))


def test_the_notebooks_text_has_the_numbers_as_they_were_shown():
    chat = chat_for("il", equations="core")
    chat.reply("Thought: Try a third.\nAction: set(A=10/3, B=-1, C=0)")
    text = chat.episode.notebook.text()
    assert text.startswith("Thought: Try a third.\nAction: set(") and text.endswith("D: 3.333333}")
    assert text.splitlines()[-1] in chat.messages[-1].content


def test_a_guide_that_consults_for_ever_is_stopped():
    def restless(notebook):
        while True:
            yield Consult("Again?")

    episode = Episode(Equation.parse("y = a*b"), restless)
    while episode.errand:
        episode.deliver("Yes.")
    assert episode.ask().is_final and episode.record.closed_by == "runaway_guide"


@pytest.mark.parametrize(
    ("move", "arguments", "message"),
    [
        (Consult, [""], "not empty"),
        (Consult, ["Hello", "learner"], "yield Poll"),
        (Poll, [Set, 3], "Hypothesis or Thought"),
        (Poll, [Hypothesis, 0], "from 1 to 100"),
        (Submit, ["D = A"], "a Hypothesis or a Finish"),
    ],
)
def test_a_bad_move_names_its_cause(move, arguments, message):
    with pytest.raises(InquiryError, match=message):
        move(*arguments)


def test_a_guide_that_carries_state_is_warned_of_before_any_call(tmp_path, caplog):
    (tmp_path / "mine.py").write_text(
        "from inquiry_eval import Ask, Thought, hookimpl\nruns = []\n"
        "def mine(notebook):\n    runs.append(1)\n    yield Ask({Thought}, str(len(runs)))\n"
        "@hookimpl\ndef inquiry_guides():\n    return {'mine': mine}\n"
    )
    Lab("socratic", plugin=PLUGIN)
    assert not caplog.records
    Lab("mine", plugin=tmp_path / "mine.py")
    (warning,) = caplog.messages
    assert "carries state" in warning
