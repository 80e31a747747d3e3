"""The set `regimes`, from its draws to its scores."""

import pickle
from dataclasses import replace
from itertools import islice
from math import isnan, log2
from xml.etree import ElementTree

import pytest
from inspect_ai.solver import SolverSpec
from playing import PROTOCOLS, ROOT, evaluate, metrics, play_out, policy_of, record_of
from regime_answers import WORLD

from inquiry_eval import Ask, Env, Finish, InquiryError, Lab, Set, Thought, il
from inquiry_eval.analysis.diagnosis import diagnose
from inquiry_eval.datasets.built_in import SETS
from inquiry_eval.datasets.files.rows import to_row
from inquiry_eval.environment.record import Record
from inquiry_eval.guides.built_in import GUIDES
from inquiry_eval.lab.adaptive import AdaptiveLab
from inquiry_eval.learners.players import LEARNERS
from inquiry_eval.regimes.drawing import Drawn
from inquiry_eval.regimes.world import Regimes


def played(name, guide="il", **arguments):
    lab = Lab(guide, **{"equations": "regimes", "levels": 2, "count": 1} | arguments)
    for problem in lab.problems:
        chat = lab.conversation(problem)
        play_out(chat, name)
        yield chat.episode.record


def at(a, b=57, c=29):
    return Set({"A": a, "B": b, "C": c})


def test_ids_and_worlds_are_fixed_and_the_split_divides_them():
    lab = Lab(equations="regimes", levels="1,3", count=4, seed=5)
    assert [one.id for one in lab.problems] == [f"regimes{k}-seed5-00{n}" for n in (0, 1) for k in (1, 3)]
    first = next(SETS["regimes"].at_level(2, 0))
    assert first.text == "D = (-A/C - B if C <= 71 else A/C + B) if A <= 44 else -A*B*C"
    everything = list(islice(SETS["regimes"].at_level(1, 0), 30))
    train, test = (list(islice(SETS["regimes"].at_level(1, 0, side), 30)) for side in ("train", "test"))
    assert all((world in train) != (world in test) for world in everything)
    assert 2 <= sum(world in test for world in everything) <= 12


def test_a_renamed_world_has_the_same_structure_and_a_moved_boundary_has_another():
    swapped = WORLD.renamed({"A": "B", "B": "A", "C": "C", "D": "D"})
    assert swapped.text != WORLD.text and swapped.structure == WORLD.structure
    moved = tuple((a, *box[1:]) for a, box in zip([(1, 41), (42, 100)], WORLD.layout, strict=True))
    assert Regimes.of(Drawn(moved, WORLD.laws, ((13, 57, 29), (71, 23, 47)))).structure != WORLD.structure


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"levels": 33}, "top level is 32"),
        ({"variables": 3}, "Use levels"),
        *(
            ({name: value}, f"{name} does not apply")
            for name, value in [("noise", 0.1), ("digits", 3), ("distractors", 1)]
        ),
    ],
)
def test_what_would_break_the_rules_is_refused(arguments, cause):
    with pytest.raises(InquiryError, match=cause):
        Lab(equations="regimes", **{"levels": 1, "count": 1} | arguments)


@pytest.mark.parametrize("guide", GUIDES)
def test_every_guide_states_the_rules_and_allows_the_whole_budget(guide):
    lab = Lab(guide, equations="regimes", levels=3, count=1, shots=1)
    chat = lab.conversation(lab.problems[0])
    opening = play_out(chat, "systematic")[0][0].content
    assert all(
        words in opening for words in ("4 regimes", "at least 5 values", "exactly once", "if A > 40 else")
    )
    record = chat.episode.record
    assert (len(record.observations), len(record.experiments), record.end) == (26, 22, "finished")
    assert Record.from_json(record.to_json()) == record


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_ideal_learner_solves_what_the_passive_one_does_not(protocol):
    ideal, passive = (list(played(name, "gil", levels=4, protocol=protocol)) for name in ("ideal", "passive"))
    assert [diagnose(record).outcome for record in ideal + passive] == ["solved", "underdetermined"]


def test_the_passive_learner_does_as_well_as_any_on_core():
    assert {record.outcome for record in played("passive", equations="core", levels=None, count=9)} == {
        "correct"
    }


@pytest.mark.parametrize(
    "name", [one if one != "climber" else pytest.param(one, marks=pytest.mark.slow) for one in LEARNERS]
)
def test_every_reference_learner_plays_to_the_end(name):
    (record,) = played(name, "il_matched")
    assert record.end == "finished" and record.calls < 30 and record.outcome != "unreadable"


def test_candidates_and_bits_start_after_the_opening():
    found = diagnose(record_of(WORLD, at(42), at(40), at(41), Finish(WORLD.text)))
    # The boundary is on A from 13 to 70, on B from 23 to 56, or on C from 29 to 46.
    assert found.narrowing.counts == [110, 110, 110, 29, 2, 1]
    assert (found.values["knowable_after"], found.values["solved_early"]) == (3, 0)
    assert found.values["bits_gained"] == pytest.approx(log2(110) / 3)
    assert (found.values["laws_found"], found.values["boundaries_found"]) == (1, 1)
    assert isnan(found.values["boundaries_guessed"]) and isnan(found.values["terms_found"])


@pytest.mark.parametrize(
    ("experiments", "answer", "outcome", "laws", "boundaries", "guessed"),
    [
        ([], "A*B + C if A < 40 else A - B/C", "guessed", 1, 0, 1),
        ([38, 42], "A*B + C if A < 40 else A - B/C", "underdetermined", 1, 0, 1),
        ([40, 41], "A*B + C if A < 40 else A - B/C", "contradicts_data", 1, 0, 0),
        ([40, 41], "C + B*A if A < 41 else A + B/C", "contradicts_data", 0.5, 1, None),
        ([40, 41], "A*B + C if A < 41 else (A - B/C if B > 1 else 0)", "outside_family", 1, 1, None),
    ],
)
def test_the_diagnosis_tells_a_guess_from_a_slip(experiments, answer, outcome, laws, boundaries, guessed):
    found = diagnose(record_of(WORLD, *map(at, experiments), Finish(answer)))
    values = [found.values[key] for key in ("laws_found", "boundaries_found", "boundaries_guessed")]
    assert (found.outcome, *(None if isnan(one) else one for one in values)) == (
        outcome,
        laws,
        boundaries,
        guessed,
    )
    assert ("a guess: `A <= 40`" in found.account, "pinned it down: `A <= 40`" in found.account) == (
        guessed == 1,
        guessed == 0,
    )


def test_a_boundary_is_pinned_exactly_when_every_world_that_fits_has_it():
    kinds = set()
    for record in played("ideal", levels=4, count=6, budget=16):
        world, left = record.equation, record.equation.candidates(0)
        for seen in record.experiments:
            left = left.after(seen.values, seen.result)
        pieces = world.pieces(None, [seen.values for seen in record.experiments])
        rivals = [f"{replace(world, expression=one).text} " for one in left.examples(10**4)]
        assert len(rivals) == left.count
        for is_pinned, listed in enumerate([pieces.boundaries_open, pieces.boundaries_pinned]):
            assert all(all(f"{one} " in rival for rival in rivals) == is_pinned for one in listed)
            kinds |= {is_pinned for _ in listed}
    assert kinds == {0, 1}


@pytest.mark.parametrize(
    "answer", ["A*B + C if A < 38 else A - B/C", "sqrt(A) if A + B > 9 else 0", "<script>", None]
)
def test_the_picture_has_the_laws_and_every_experiment(answer):
    picture = WORLD.picture(answer, [at(42).values, at(7).values])
    texts = [one.text for one in ElementTree.fromstring(picture).findall("{*}text")]
    assert {"A*B + C", "A - B/C", "Truth", "Answer"} <= set(texts) and "script" not in picture
    assert picture.count('rx="2"') == picture.count('rx="0"') == 4
    assert ("M37 0h3v100h-3z" in picture) == ("38" in (answer or ""))


def test_the_information_reward_pays_for_good_experiments_and_adds_up_to_one():
    def earned(name, seed):
        env = Env("ao", reward="information", equations="regimes", levels=2)
        messages, total, info = env.reset(seed=seed)[0], 0, {}
        while not info:
            messages, reward, _, _, info = (env := pickle.loads(pickle.dumps(env))).step(
                policy_of(name)(messages)
            )
            total += reward
        return total, info["equation"]

    (first, one), (second, other) = earned("ideal", 0), earned("ideal", 1)
    assert first == second == pytest.approx(2) and one != other
    assert 0 < earned("passive", 0)[0] < 1
    with pytest.raises(InquiryError, match="levels up to 8"):
        Env(reward="information", equations="regimes", levels=9, count=1)


def test_a_replay_gives_the_same_experiments_and_memory_keeps_to_other_worlds():
    def reflecting(notebook):
        yield from il(notebook)
        yield Ask({Thought}, "What did you learn?")

    (earlier,) = played("ideal", reflecting, split="train")
    (replayed,) = played("systematic", split="train", records={earlier.equation.name: [earlier]})
    assert [one.values for one in replayed.observations] == [one.values for one in earlier.observations]
    assert replayed.outcome == "correct"
    assert next(played("ideal", split="test", remembered=[earlier])).outcome == "correct"
    with pytest.raises(InquiryError, match="same equation"):
        next(played("ideal", split="train", remembered=[earlier]))


def test_a_horizon_climbs_no_higher_than_the_top_level():
    lab, solved = AdaptiveLab("il", equations="regimes", batch=2, max_episodes=10), {}
    while problems := lab.next_problems(solved):
        solved |= dict.fromkeys((problem.id for problem in problems), 1.0)
    assert max(problem.equation.level for problem in lab.problems) == 32
    with pytest.raises(InquiryError, match="above 32"):
        AdaptiveLab("il", equations="regimes", top_level=33)


def test_no_export_drops_the_opening():
    with pytest.raises(InquiryError, match="free observations"):
        to_row(WORLD)


@pytest.mark.slow
@pytest.mark.parametrize(
    "solver", [None, SolverSpec(str(ROOT / "solvers" / "react.py"))], ids=["ours", "react"]
)
def test_it_runs_under_inspect_with_tools(tmp_path, solver):
    arguments = {"equations": "regimes", "levels": 1, "protocol": "tools"}
    log = evaluate(tmp_path, "il_matched", args=arguments, solver=solver)
    assert metrics(log)["accuracy"] == 1
    assert {sample.scores["diagnosis"].value["bits_ratio"] for sample in log.samples} == {1}


def test_gil_does_not_call_an_observation_the_only_one_when_free_ones_came_before():
    lab = Lab("gil", equations="regimes", levels=2, count=1)
    chat = lab.conversation(lab.problems[0])
    chat.reply("Action: set(A=48, B=51, C=55)")
    assert len(chat.episode.notebook.observations) == 4
    assert "It is from the first experiment." in chat.request()[-1].content
