"""Episodes in worlds with whole and named inputs, under each guide, protocol and reference learner."""

import copy
import json
import pickle
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import pytest
from playing import PAPER_GUIDES, PROTOCOLS, play_out

from inquiry_eval import Episode, Equation, InquiryError, Lab, Observation, Unusable, gil
from inquiry_eval.analysis.behaviour import behaviour_of
from inquiry_eval.analysis.diagnosis import diagnose
from inquiry_eval.chat.messages import ToolCall
from inquiry_eval.chat.outside import observed_data
from inquiry_eval.environment.apparatus import Apparatus
from inquiry_eval.environment.record import Record
from inquiry_eval.environment.rehearsal import rehearse

PLUGIN = """
from inquiry_eval import Simulator, hookimpl

def load(kind, height, blocks):
    if height == 7:
        raise RuntimeError("the tower fell")
    return height * blocks * (2 if kind == "oak" else 3)

@hookimpl
def inquiry_equation_sets():
    inputs = {"kind": ["oak", "wet sand", "ice"], "height": (1, 6.5), "blocks": range(2, 12, 2)}
    return {
        "towers": [Simulator(load, inputs=inputs, output="F")],
        "tall": [Simulator(load, inputs=inputs | {"height": (1, 9)}, output="F")],
        "named": [Simulator(lambda kind: len(kind), inputs={"kind": inputs["kind"]})],
    }
"""
RIGHT = "F = 2*height*blocks when kind == oak; otherwise 3*height*blocks"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    path = tmp_path_factory.mktemp("worlds") / "towers.py"
    path.write_text(PLUGIN)
    return lambda guide="il", **arguments: Lab(guide, plugin=str(path), **{"equations": "towers"} | arguments)


def chat_of(lab):
    return lab.conversation(lab.problems[0])


def stored(chat):
    return Record.from_json(json.loads(json.dumps(chat.episode.record.to_json())))


def test_an_episode_by_name(lab):
    chat = chat_of(lab())
    opening = chat.request()[0].content
    assert "kind is one of oak, wet sand, ice; blocks is a whole number from 2 to 10 in steps of 2" in opening
    assert "kind=<name>" in opening and "Tolerance: 1%" in opening and "load" not in opening
    for values, answer in [
        ("height=2, blocks=4", "kind needs one of oak, wet sand, ice"),
        ("kind=Wet Sand, height=2, blocks=4", "Observation: {kind: wet sand, height: 2, blocks: 4, F: 24}"),
        ("blocks=3", "blocks needs a whole number from 2 to 10 in steps of 2"),
        ("height=oak", "height needs a number"),
        ('kind="oak"', "Observation: {kind: oak, height: 2, blocks: 4, F: 16}"),
        ("kind=1", "kind needs one of"),
    ]:
        chat.reply(f"Action: set({values})")
        assert answer in chat.request()[-1].content
    assert observed_data(chat.episode.notebook)["kind"] == ["wet sand", "oak"]
    assert copy.deepcopy(chat.episode).notebook.text() == chat.episode.notebook.text()
    chat.reply("Action: finish(F = 2*height*blocks if kind == oak; 3*height*blocks if kind == ice)")
    assert "gap: none covers blocks = 6, height = 3.75, kind = wet sand" in chat.request()[-1].content
    chat.reply(f"Action: finish({RIGHT})")
    record = stored(chat)
    assert [str(seen.values["kind"]) for seen in record.observations] == ["wet sand", "oak"]
    assert (record.outcome, diagnose(record).values["prediction"]) == ("correct", 1)
    assert behaviour_of(record).values["strategic"] == 1


def test_an_episode_with_a_plugins_simulator_can_be_pickled(lab):
    chat = chat_of(lab(equations="named"))
    chat.reply("Action: set(kind=ice)")
    assert pickle.loads(pickle.dumps(chat.episode)).notebook.observations[0].result == 3


def test_tools_offer_the_choices(lab):
    chat = chat_of(lab(protocol="tools"))
    types = {name: one["anyOf"][0] for name, one in chat.tools[0]["parameters"]["properties"].items()}
    assert types["kind"]["enum"] == ["oak", "wet sand", "ice"] and types["blocks"] == {"type": "integer"}
    chat.reply("", [ToolCall("set", {"kind": "ice", "height": 1.5, "blocks": 2}, "1")])
    assert "{kind: ice, height: 1.5, blocks: 2, F: 9}" in chat.request()[-1].content


def test_a_simulator_that_raises_names_the_point(lab):
    with pytest.raises(
        InquiryError, match=r"at kind='oak', height=7\.0, blocks=2\. RuntimeError: the tower fell"
    ):
        chat_of(lab(equations="tall")).reply("Action: set(kind=oak, height=7, blocks=2)")


@pytest.mark.parametrize(
    ("guide", "learner", "arguments"),
    [
        *((guide, "novice", {}) for guide in (*PAPER_GUIDES, "il_matched")),
        *(("gil", name, {"budget": 4}) for name in ("ideal", "systematic", "climber", "guesser")),
        *(("il_ver", "novice", {"protocol": protocol, "shots": 1}) for protocol in PROTOCOLS),
        ("support", "novice", {"kind": "scaffold", "when": "always"}),
        ("gil", "novice", {"naming": "abstract", "distractors": 2, "noise": 0.1}),
        ("gil", "ideal", {"equations": "named"}),
    ],
)
def test_no_reply_of_a_reference_learner_needs_correcting(lab, guide, learner, arguments):
    chat = chat_of(lab(guide, **arguments))
    play_out(chat, learner)
    record = stored(chat)
    assert record.outcome == "incorrect" and diagnose(record).outcome != "no_answer"
    assert not any(isinstance(step, Unusable) for step in record.steps)


def test_given_experiments_change_one_input_and_reach_every_choice(lab):
    chat = chat_of(lab("aot_control"))
    play_out(chat, "novice")
    seen = [one.values for one in chat.episode.notebook.observations]
    assert all(sum(a[name] != b[name] for name in a) == 1 for a, b in pairwise(seen))
    assert {str(one["kind"]) for one in seen} == {"oak", "wet sand", "ice"}


def test_a_replay_and_a_counterexample_keep_to_the_choices(lab):
    first = chat_of(lab())
    play_out(first, "novice")
    again = chat_of(lab("gil", records={"load": [stored(first)]}))
    play_out(again, "novice")
    assert [one.values for one in stored(again).observations] == [
        one.values for one in stored(first).observations
    ]
    found = Apparatus(lab().problems[0].equation, 0, 0).counterexample("3*height*blocks", 0)
    assert str(found.values["kind"]) == "oak" and found.values["blocks"] in range(2, 12, 2)


def test_opening_observations_cost_nothing():
    world = replace(Equation.parse("y = 2*x"), budget=3, opening=({"x": Fraction(50)},))
    episode = Episode(world, gil)
    assert episode.notebook.steps == (Observation({"x": 50}, 100, "world"),)
    rehearse(episode)
    record = Record.from_json(episode.record.to_json())
    assert (len(record.observations), len(record.experiments), record.equation) == (4, 3, world)
