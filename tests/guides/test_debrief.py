"""Hints, and what a guide may do once the answer is locked."""

import pickle
from dataclasses import replace

import pytest
from playing import member

from inquiry_eval import (
    Ask,
    Episode,
    Finish,
    Hint,
    Hypothesis,
    InquiryError,
    Lab,
    Observation,
    Run,
    Set,
    Submit,
    Tell,
    Thought,
    Verify,
    check,
    gil,
    il,
    limits,
)
from inquiry_eval.environment.record import Record
from inquiry_eval.environment.rehearsal import rehearse
from inquiry_eval.guides.built_in import GUIDES

TRUTH = "D = -A*B - C"


def followed_by(guide, *moves):
    def debriefing(notebook):
        yield from guide(notebook)
        yield from moves

    return debriefing


def reflecting(notebook):
    yield from il(notebook)
    yield Ask({Thought}, "Why?")


def played(guide):
    episode = Episode(member(TRUTH), guide)
    rehearse(episode)
    return episode.record


@pytest.mark.parametrize("name", GUIDES)
def test_code_after_a_built_in_guide_runs_and_changes_nothing_that_is_scored(name):
    guide = GUIDES[name]
    record = played(followed_by(guide, Tell("Over.", "end"), Ask({Thought}, "And?", tag="lesson")))
    assert [(type(step), step.tag) for step in record.debrief] == [(Hint, "end"), (Thought, "lesson")]
    assert replace(record, debrief=()) == played(guide)
    assert Record.from_json(record.to_json()) == record


def test_a_learner_that_was_taken_off_the_guide_is_debriefed_too():
    episode = Episode(member(TRUTH), followed_by(gil, Ask({Thought}, "And?")))
    for _ in range(3):
        episode.answer()
    episode.answer(Finish(TRUTH))
    assert episode.ask().prompt == "And?"


def test_a_debrief_takes_no_second_answer_and_survives_pickling():
    episode = Episode(member(TRUTH), reflecting)
    episode.answer(Finish("D = A"))
    episode = pickle.loads(pickle.dumps(episode))
    while episode.ask():
        episode.answer(Finish(TRUTH))
    assert (episode.record.answer, episode.record.calls, episode.record.end) == ("D = A", 1, "finished")


@pytest.mark.parametrize(
    ("moves", "problem"),
    [
        ([Verify()], "Verify after the final answer"),
        ([Ask({Thought}), Run({"A": 1})], "Run after the final answer"),
        ([None], "yielded None"),
        ([Ask({Thought})] * (limits.DEBRIEF_CALLS + 1), "limits of a debrief"),
    ],
)
def test_a_broken_debrief_keeps_the_score_and_fails_the_check(moves, problem):
    guide = followed_by(gil, *moves)
    record = played(guide)
    assert problem in record.debrief_problem and record.steps == played(gil).steps
    with pytest.raises(InquiryError, match=problem):
        check(guide)


def test_a_guide_that_loops_until_the_engine_leaves_it_has_no_debrief():
    def looping(notebook):
        while True:
            yield Ask({Set, Finish})
            yield Run()

    episode = Episode(member(TRUTH), looping)
    episode.answer(Finish(TRUTH))
    assert (episode.ask(), episode.record.debrief, episode.record.debrief_problem) == (None, (), "")


def verifying(notebook):
    for move in il(notebook):
        yield move
        if isinstance(move, Ask):
            yield Verify()


def endless(notebook):
    while True:
        yield Ask({Set, Finish} if notebook.observations_left else {Finish})
        yield Run()


@pytest.mark.parametrize("guide", [verifying, endless])
def test_a_loop_that_goes_round_once_more_after_the_answer_is_no_broken_debrief(guide):
    assert check(guide) and not played(guide).debrief_problem


def test_a_move_after_the_guides_own_answer_fails_the_check():
    with pytest.raises(InquiryError, match="Verify after the final answer"):
        check(followed_by(lambda notebook: [Submit(Finish("1"))], Verify()))


def nagging(notebook):
    for move in il(notebook):
        yield replace(move, hint="Go on.") if isinstance(move, Ask) else move
        if isinstance(notebook.steps[-1], Hypothesis):
            yield Tell("Sure?", tag="doubt")


def test_only_the_help_that_the_learner_gets_to_read_is_stored():
    episode = Episode(member(TRUTH), nagging)
    episode.answer(Thought("Hm."), Hypothesis("D = A"), Set({"A": 1}))
    episode.answer()
    episode.answer(Hypothesis("D = B"), Finish(TRUTH))
    shown = [step.text if isinstance(step, Hint) else type(step) for step in episode.record.steps]
    assert shown[:7] == ["Go on.", Thought, Hypothesis, Set, Observation, "Sure?", "Go on."]
    assert sum(isinstance(one, str) for one in shown) == 3


def test_a_worked_step_is_shown_as_the_guides():
    episode = Episode(member(TRUTH), lambda notebook: iter([Submit(Thought("A rose."))]))
    assert episode.notebook.steps == (Thought("A rose.", "worked", "guide"),)
    assert episode.notebook.text() == "Worked for you: A rose."


def recalling(notebook):
    yield from map(Tell, notebook.memory)


@pytest.mark.parametrize(("guide", "warns"), [(il, True), (recalling, False)])
def test_a_memory_that_the_guide_never_reads_is_not_silent(guide, warns, monkeypatch):
    warnings = []
    monkeypatch.setattr("inquiry_eval.lab.lab.logger.warning", lambda *parts: warnings.append(parts))
    Lab(guide, variables=4, count=1, remembered=[played(reflecting)])
    assert bool(warnings) == warns
