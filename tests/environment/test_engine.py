import gc
from fractions import Fraction
from itertools import pairwise

import pytest
from hypothesis import given, strategies as st
from playing import PAPER_GUIDES, chat_for, member, record_of

import inquiry_eval
from inquiry_eval import (
    Ask,
    Calculate,
    Episode,
    Equation,
    Finish,
    Hint,
    Hypothesis,
    InquiryError,
    Lab,
    Note,
    Observation,
    Refute,
    Run,
    Set,
    Thought,
    Unusable,
    Verdict,
    Verify,
    gil,
    il,
    il_ver,
    limits,
)
from inquiry_eval.analysis.narrowing import narrowing_of
from inquiry_eval.environment.counts import scaled, schedule_for
from inquiry_eval.environment.record import Record
from inquiry_eval.environment.rehearsal import rehearse

TRUTH = "D = -A*B - C"
LETTERS = {
    Set: "s",
    Observation: "o",
    Thought: "t",
    Hypothesis: "h",
    Verdict: "v",
    Finish: "f",
    Note: "n",
    Unusable: "u",
}


def shape(steps):
    return "".join(LETTERS[type(step)] for step in steps if not isinstance(step, Hint))


def rehearsed(guide, hypothesis=None, **settings):
    episode = Episode(member(TRUTH), guide, **settings)
    asks = rehearse(episode, hypothesis).asks
    return episode.record, asks


GUIDED = "sot" * 7 + "hv" + ("sot" * 3 + "hv") * 2 + "f"


@pytest.mark.parametrize(
    ("guide", "expected"),
    [
        ("il", "thso" * 19 + "thf"),
        ("aot", "tso" * 19 + "tf"),
        ("ao", "so" * 19 + "f"),
        ("il_ver", "thvso" * 19 + "thnf"),
        ("aot_control", "sot" * 7 + "f"),
        *((name, GUIDED) for name in ("gil", "gil_step", "gil_strategy", "gil_reasoning")),
    ],
)
def test_the_steps_of_each_guide(guide, expected):
    assert shape(rehearsed(getattr(inquiry_eval, guide))[0].steps) == expected


@pytest.mark.parametrize(
    ("guide", "exploring", "reasoning"),
    [("gil", 12, 12), ("gil_step", 0, 0), ("gil_strategy", 12, 0), ("gil_reasoning", 0, 12)],
)
def test_hints(guide, exploring, reasoning):
    _, asks = rehearsed(getattr(inquiry_eval, guide))
    assert sum("only one input" in ask.hint for ask in asks) == exploring
    assert sum("what that did" in ask.hint for ask in asks) == reasoning
    assert "every input a value" in asks[0].prompt


def test_a_right_hypothesis_ends_the_cycles():
    record, _ = rehearsed(gil, TRUTH)
    assert (shape(record.steps), record.outcome) == ("sot" * 7 + "hvf", "correct")


def test_inputs_start_at_zero_and_keep_their_values():
    record = record_of("D = A/B - C", Set({"A": 1}), Set({"b": 3}), Set({"C": 0.1}))
    assert [(list(seen.values.values()), seen.result) for seen in record.observations] == [
        ([1, 0, 0], None),
        ([1, 3, 0], Fraction("0.333333")),
        ([1, 3, Fraction(1, 10)], Fraction("0.233333")),
    ]


def test_aot_control_singles_out_every_core_equation():
    lab = Lab("aot_control")
    for problem in lab.problems:
        episode = lab.conversation(problem).episode
        rehearse(episode)
        points = [list(seen.values.values()) for seen in episode.record.observations]
        assert points[0] == [2, 3, 5, 7, 11][: len(points[0])] and len(points) == 1 + 2 * len(points[0])
        assert all(sum(a != b for a, b in zip(*pair, strict=True)) == 1 for pair in pairwise(points))
        assert narrowing_of(episode.record).counts[-1] == 1


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        ("7-3-3", (7, 3, 3)),
        ("7-0-0", (7, 0, 0)),
        (7, (7,)),
        ("2n+1,n,n", (9, 4, 4)),
        (["2n+1", "n", 3], (9, 4, 3)),
        ("1 + 3*n, 2n-1", (13, 7)),
        ("2n+1-n-n", (9, 4, 4)),
    ],
)
def test_schedules(schedule, expected):
    assert schedule_for(schedule, 4) == expected


@pytest.mark.parametrize(
    "schedule", ["", "7--3", "7-x", "0-0", "n-9,3", "9999", "7 3", "n*n", "-".join("1" * 200)]
)
def test_bad_schedules(schedule):
    with pytest.raises(InquiryError, match="schedule"):
        schedule_for(schedule, 4)


@pytest.mark.parametrize("guide", PAPER_GUIDES)
@pytest.mark.parametrize("budget", [2, 13, 25, "4n"])
def test_a_budget_gives_every_guide_the_same_observations(guide, budget):
    record, _ = rehearsed(getattr(inquiry_eval, guide), budget=budget)
    assert len(record.observations) == (12 if budget == "4n" else budget)


def test_a_budget_keeps_the_cycles_in_proportion():
    assert (scaled((7, 3, 3), 26), scaled((7, 3, 3), 13), scaled((7, 0, 0), 4)) == (
        (14, 6, 6),
        (7, 3, 3),
        (4, 0, 0),
    )


@pytest.mark.parametrize(
    ("count", "cycles"), [(0, (0, 0, 0)), (7, (7, 0, 0)), (9, (7, 2, 0)), (19, (13, 3, 3))]
)
def test_a_replay_fills_the_cycles_in_order(count, cycles):
    episode = Episode(member(TRUTH), gil, replay=[{"A": Fraction(number)} for number in range(count)])
    rehearse(episode)
    assert episode.notebook.schedule == cycles
    assert [seen.values["A"] for seen in episode.record.observations] == list(range(count))


def test_a_long_schedule_is_not_cut_short():
    assert len(rehearsed(gil, schedule="19-6-6")[0].observations) == 31


def test_the_data_verifier_gives_nothing_away():
    steps = [Set({"A": 1, "B": 2, "C": 3}), Hypothesis("D = -B - C"), Hypothesis("D = A"), Hypothesis(TRUTH)]
    verdicts = {
        verifier: [
            s.correct
            for s in record_of(TRUTH, *steps, guide=il_ver, verifier=verifier).steps
            if isinstance(s, Verdict)
        ]
        for verifier in ("truth", "data", "none")
    }
    assert verdicts == {"truth": [False, False, True], "data": [True, False, True], "none": []}
    assert shape(rehearsed(gil, TRUTH, verifier="data")[0].steps) == GUIDED


def test_a_removable_zero_is_not_held_against_a_hypothesis():
    record = record_of(
        TRUTH, Set({"C": 2}), Hypothesis("D = -C*B/B"), Hypothesis("D = -C/B"), guide=il_ver, verifier="data"
    )
    assert [step.correct for step in record.steps if isinstance(step, Verdict)] == [True, False]


@pytest.mark.parametrize(("verifier", "expected"), [("truth", "sohno"), ("data", "sohn"), ("none", "soh")])
def test_counterexamples(verifier, expected):
    def guide(notebook):
        yield Run({"A": 1, "B": 2, "C": 3})
        yield Ask({Hypothesis})
        yield Refute()

    record = record_of(TRUTH, Hypothesis("D = A"), guide=guide, verifier=verifier)
    assert shape(record.steps) == expected
    assert record.observations[-1].result != record.observations[-1].values["A"]
    assert shape(record_of(TRUTH, Hypothesis(TRUTH), guide=guide, verifier=verifier).steps) == "soh"


def test_the_calculator_is_exact_and_costs_no_observation():
    steps = [Calculate("1/3 + 0.5"), Calculate("2^70"), Calculate("A*B"), Calculate("1/0")]
    notes = [
        s.text for s in record_of(TRUTH, *steps, guide=gil, calculator=True).steps if isinstance(s, Note)
    ]
    assert notes[:2] == ["Result: 5/6 (about 0.833333)", f"Result: {2**70}"]
    assert "numbers only" in notes[2] and notes[3] == "Result: undefined"
    assert shape(record_of(TRUTH, steps[0], guide=gil).steps) == "u"


def test_noise_is_seeded_and_of_the_stated_size():
    def results(seed):
        record = record_of(TRUTH, *[Set({"C": -100})] * 300, noise=0.05, seed=seed, budget=300)
        return [float(seen.result) for seen in record.observations]

    first = results(1)
    assert first == results(1) != results(2)
    assert (sum((value - 100) ** 2 for value in first) / 300) ** 0.5 == pytest.approx(5, rel=0.15)
    assert all(85 <= value <= 115 for value in first)


def test_two_corrections_and_then_the_finish_is_asked_for():
    episode = Episode(member(TRUTH), gil)
    for _ in range(2):
        episode.answer(Thought("no action"))
        assert episode.ask().kinds == {Set}
    episode.answer(Set({"D": 1}))
    assert episode.ask().kinds == {Finish} and not episode.notebook.observations
    for _ in range(3):
        episode.answer()
    assert (episode.ask(), episode.record.end, episode.record.outcome) == (None, "format", "missing")


def test_an_unreadable_finish_is_corrected_twice_and_then_kept():
    hedge = Finish("D = A or D = B")
    assert record_of(TRUTH, hedge, Finish(TRUTH)).outcome == "correct"
    record = record_of(TRUTH, hedge, hedge, hedge)
    assert (shape(record.steps), record.outcome) == ("uuf", "unreadable")


def test_a_thought_never_given_is_left_blank():
    record = record_of(TRUTH, *[Set({"A": 1})] * 5, guide=gil)
    assert shape(record.steps) == "souuutso" and Thought("") in record.steps


def test_a_learner_that_only_thinks_is_stopped_soon():
    episode = Episode(member(TRUTH), il)
    while episode.ask():
        episode.answer(Thought("hmm"))
    assert (episode.record.calls, episode.record.closed_by, episode.record.outcome) == (
        11,
        "format",
        "missing",
    )


@pytest.mark.parametrize(("arguments", "most"), [({}, 19), ({"budget": 5}, 5), ({"verdicts": 3}, 3)])
def test_blind_guessing_gets_no_more_verdicts_than_observations(arguments, most):
    chat, numbers = chat_for("il_ver", **arguments), iter(range(10**6))
    assert f"at most {most} verdicts" in chat.request()[0].content
    while chat.request():
        chat.reply("\n".join(f"Hypothesis: D = A + {next(numbers)}" for _ in range(11)))
    assert len(chat.episode.notebook.verdicts) == most
    assert sum("No verdicts are left." in message.content for message in chat.messages) == 1


def test_one_reply_cannot_try_the_whole_family():
    episode = Episode(member(TRUTH), il_ver)
    episode.answer(*(Hypothesis(f"D = A + {number}") for number in range(58)), Set({"A": 1}))
    assert shape(episode.record.steps) == "hv" * (limits.STEPS_PER_REPLY - 1) + "so"


@pytest.mark.parametrize(
    ("move", "closed_by"),
    [(Ask({Thought}), "call_limit"), (Verify(), "runaway_guide"), (Run({"A": 1}), "over_budget")],
)
def test_a_guide_that_never_ends_is_stopped(move, closed_by):
    def endless(notebook):
        while True:
            yield move

    record, _ = rehearsed(endless, TRUTH)
    assert (record.closed_by, record.outcome) == (closed_by, "correct")


@pytest.mark.parametrize(
    ("moves", "message"),
    [
        ([None], "yielded None"),
        ([Verify], "not an Ask"),
        ([Run()], "no experiment"),
        ([Run({"Z": 1})], "Z is not"),
    ],
)
def test_a_bad_move_names_its_cause(moves, message):
    with pytest.raises(InquiryError, match=message):
        Episode(member(TRUTH), lambda notebook: iter(moves))


def test_the_notebook_has_no_path_to_the_equation_and_cannot_be_changed():
    episode = Episode(member(TRUTH), il_ver)
    episode.answer(Hypothesis("D = A"), Set({"A": 1}))
    reached, pending = {}, [episode.notebook]
    while pending:
        item = pending.pop()
        if id(item) not in reached and not isinstance(item, type):
            reached[id(item)] = item
            pending += gc.get_referents(item)
    assert not any(isinstance(item, Equation | Episode) or item == TRUTH for item in reached.values())
    assert any(isinstance(item, Observation) for item in reached.values())
    with pytest.raises(TypeError):
        episode.notebook.observations[0].values["A"] = 5


STEPS = [
    *(
        Set(values)
        for values in (
            {"A": 2, "B": Fraction(1, 3)},
            {"C": -1},
            {"D": 1},
            {},
            {"A": float("nan")},
            {"A": "x"},
        )
    ),
    *(kind(text) for kind in (Hypothesis, Finish) for text in (TRUTH, "D = A/0", "?")),
    *[Thought("x"), Calculate("1/3")] * 3,
]


@given(
    st.sampled_from(PAPER_GUIDES),
    st.lists(st.lists(st.sampled_from(STEPS), max_size=3), min_size=1, max_size=8),
    st.booleans(),
)
def test_any_learner_ends_within_the_limits_and_is_stored_whole(guide, replies, calculator):
    episode = Episode(member("D = A/B - C"), getattr(inquiry_eval, guide), calculator=calculator)
    turn = 0
    while episode.ask():
        episode.answer(*replies[turn % len(replies)])
        turn += 1
        assert turn <= episode.max_calls
    record = episode.record
    assert len(record.observations) <= 19 and record.end and record.closed_by
    assert (record.answer is not None) == isinstance(record.steps[-1], Finish) == (record.end == "finished")
    assert Record.from_json(record.to_json()) == record


def test_an_unreadable_hypothesis_is_corrected_and_spends_no_verdict():
    record = record_of(
        TRUTH, Set({"A": 1}), Thought("x"), Hypothesis("?"), Hypothesis(TRUTH), guide=gil, schedule=1
    )
    assert shape(record.steps) == "sotuhv" and record.steps[-1].correct
    free = record_of(TRUTH, Hypothesis("?"), Hypothesis(TRUTH), guide=il_ver, verdicts=1)
    assert shape(free.steps) == "hvhv" and free.steps[1].unreadable and free.steps[3].correct


def test_a_long_rejected_reply_is_cut_with_a_mark():
    episode = Episode(member(TRUTH), il)
    episode.answer(reply="x" * 5000)
    assert episode.record.steps[0].reply.endswith("x…")
