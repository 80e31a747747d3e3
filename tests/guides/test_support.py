"""`support`, with scripted learners that each have one defect and heed only the help for it."""

import re
from functools import cache

import pytest
from playing import chat_for, play_out

from inquiry_eval import Finish, Hint, Hypothesis, InquiryError, Lab, Set, Thought, check, support
from inquiry_eval.guides.support import HELP, NEEDS, TIMINGS
from inquiry_eval.learners.players import learner
from inquiry_eval.step_lines import written


def slip(need, notebook):
    """The reply of a learner with this defect. It gives up after six experiments."""
    seen = notebook.observations
    turn = len(seen) + 1
    if turn > 6:
        return [Finish("D = A")]
    if need == "repeated_point":
        return [Set({"A": 1, "B": 1, "C": 1})]
    others = turn if need == "confounded" else 0
    steps = [Set({"A": 10 + turn**2, "B": 3 + others, "C": 5 + 2 * others})]
    if need == "misfit" and seen:
        return [Hypothesis("D = A + 1000"), *steps]
    if need != "misfit" and len(seen) > 1:
        rose = (seen[-1].result > seen[-2].result) == (need == "confounded")
        return [Thought(f"Increasing A {'increased' if rose else 'decreased'} D."), *steps]
    return steps


@cache
def outcome(need, kind, when):
    """The share solved and the hints in an episode. The learner mends its ways once it reads its own help."""
    real = [texts[NEEDS.index(need)] for texts in HELP.values()]
    own_help = re.compile("|".join(re.sub(r"\\{\w+\\}", ".+", re.escape(text)) for text in real))
    lab, records = Lab("support", variables=3, count=4, kind=kind, when=when), []
    for problem in lab.problems:
        chat = lab.conversation(problem)
        while messages := chat.request():
            if any(own_help.search(message.content) for message in messages):
                chat.reply(learner("ideal").reply(messages, with_tools=False).content)
            else:
                chat.reply("\n".join(map(written, slip(need, chat.episode.notebook))))
        records.append(chat.episode.record)
    hints = [step for record in records for step in record.steps if isinstance(step, Hint)]
    return sum(record.outcome == "correct" for record in records) / len(records), hints


@pytest.mark.parametrize("need", NEEDS)
@pytest.mark.parametrize("kind", HELP)
def test_help_when_needed_mends_each_defect_with_fewer_hints_than_help_always(need, kind):
    (solved, hints), (solved_always, hints_always) = (
        outcome(need, kind, "needed"),
        outcome(need, kind, "always"),
    )
    assert solved == solved_always == 1 and len(hints) < len(hints_always)
    assert hints[0].tag == need


@pytest.mark.parametrize("need", NEEDS)
@pytest.mark.parametrize("when", TIMINGS)
def test_the_placebo_is_given_and_helps_no_one(need, when):
    solved, hints = outcome(need, "placebo", when)
    assert solved == 0 and hints


def hints_given(name="novice", **arguments):
    lab = Lab("support", count=1, **arguments)
    chat = lab.conversation(lab.problems[0])
    play_out(chat, name)
    return [(at, step) for at, step in enumerate(chat.episode.record.steps) if isinstance(step, Hint)]


@pytest.mark.parametrize(
    "arguments",
    [
        {"variables": 5},
        {"equations": "ladder", "levels": 4},
        {"equations": "regimes", "levels": 2, "name": "passive"},
    ],
    ids=str,
)
def test_the_placebo_has_the_timing_and_length_of_real_help(arguments):
    placebo = hints_given(kind="placebo", when="always", **arguments)
    real = [hints_given(kind=kind, when="always", **arguments) for kind in HELP]
    assert placebo
    for (at, hint), *others in zip(placebo, *real, strict=True):
        assert {at} == {place for place, _ in others}
        assert len(hint.text) == pytest.approx(sum(len(one.text) for _, one in others) / len(HELP), abs=15)


def test_fading_help_follows_observations_1_2_and_4_and_a_sound_learner_needs_none():
    always, fading = (hints_given(variables=5, when=when) for when in ("always", "fading"))
    assert (len(always), len(fading)) == (6, 3)
    assert hints_given("systematic", variables=3, when="needed") == []


def test_it_passes_the_check_and_a_misspelt_option_is_named():
    assert check(support, kind="scaffold", when="always")
    with pytest.raises(InquiryError, match="Did you mean 'heuristic'"):
        Lab("support", kind="heuristics")


@pytest.mark.parametrize(
    ("when", "replies", "said"),
    [
        ("always", ["set(A=1)"], "experiment 1 changed A."),
        (
            "needed",
            ["set(A=1, B=1)", "set(A=2)", "Increasing A increased D.\nset(A=9)"],
            "2, D went from -1 to -2",
        ),
        ("needed", ["set(A=1)", "Hypothesis: D = A\nHypothesis: D = C"], "hypothesis D = A does not fit"),
        ("always", ["Hypothesis: D = ?!", *(f"set(A={a})" for a in "1234")], "gives no value that could be"),
    ],
)
def test_help_is_true_at_the_time_when_it_is_read(when, replies, said):
    chat = chat_for("support", kind="status", when=when)
    for reply in replies:
        chat.reply(reply)
    assert said in chat.messages[-1].content


@pytest.mark.parametrize("kind", ["status", "scaffold"])
def test_the_truth_is_never_called_a_misfit_under_noise_or_where_it_is_undefined(kind):
    lab = Lab("support", variables=3, kind=kind, when="always", noise=0.2)
    problem = next(problem for problem in lab.problems if "/B" in problem.key)
    chat = lab.conversation(problem)
    for number in range(12):
        chat.reply(f"Hypothesis: {problem.key}\nAction: set(A={number + 1}, B={number % 3}, C=7)")
    checks = [step.text for step in chat.episode.record.steps if getattr(step, "tag", "") == "misfit"]
    assert len(checks) == 3 and all("no observation refutes" in text for text in checks)
