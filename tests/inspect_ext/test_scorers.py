"""The scorers, called as Inspect calls them but with no eval."""

import asyncio
import json
from dataclasses import replace
from statistics import fmean
from types import SimpleNamespace

import click
import pytest
from inspect_ai import Epochs
from inspect_ai.scorer import Score, Target
from playing import DATA, evaluate, record_of

from inquiry_eval import Equation, Finish, Set, Thought
from inquiry_eval.inspect_ext.logs import STORE_KEY
from inquiry_eval.inspect_ext.scoring import rescoring
from inquiry_eval.inspect_ext.scoring.horizon import solved_level
from inquiry_eval.inspect_ext.scoring.scorers import behaviour, diagnosis, exact_match, overview
from inquiry_eval.inspect_ext.scoring.viewer import VIEWER

TRUTH = "D = A*B + C"
TELLING = Set({"A": 2, "B": 3, "C": 5})
OLD_LOG = DATA / "stored" / "format_1" / "every_step.eval"


def scored(record, scorers=(exact_match, overview, behaviour, diagnosis), earlier=None):
    state = SimpleNamespace(store={STORE_KEY: record.to_json()}, scores=dict(earlier or {}))
    for create in scorers:
        state.scores[create.__name__] = asyncio.run(create()(state, Target(TRUTH)))
    return state.scores


def test_exact_match_names_the_limit_the_decoding_and_who_answered():
    decoding = {"temperature": 0, "max_tokens": None}
    stopped = scored(replace(record_of(TRUTH, TELLING), end="limit", limit="token", decoding=decoding))
    about = stopped["exact_match"].metadata
    assert (about["limit"], about["decoding"], about["answered_by"]) == ("token", decoding, None)
    assert "the token limit was reached" in stopped["exact_match"].explanation

    record = record_of(TRUTH, Finish(TRUTH))
    assert scored(record)["exact_match"].metadata["answered_by"] == "learner"
    by_guide = replace(record, steps=(Finish(TRUTH, chosen_by="guide"),))
    assert scored(by_guide)["exact_match"].metadata["answered_by"] == "guide"


@pytest.mark.parametrize(("end", "expected"), [("error", None), ("limit", 0)])
def test_an_outage_is_no_failure_on_the_ladder(end, expected):
    record = replace(record_of(replace(Equation.parse(TRUTH), level=3), TELLING), end=end)
    score = scored(record, [solved_level])["solved_level"]
    assert (score and score.value) == expected


def test_the_account_is_short_enough_for_a_summary():
    names = [letter * 64 for letter in "abcdefghijklmnopqrst"]
    truth = Equation.parse("y = " + " + ".join(names))
    record = record_of(truth, Set(dict.fromkeys(names, 10**99)), Finish(f"y = {names[0]}**9"))
    about = scored(record)["diagnosis"].metadata
    assert about["account"].startswith("The answer gives 1000") and len(json.dumps(about["account"])) < 1000


def test_the_viewer_leads_with_the_outcome_and_shows_no_key_twice():
    scores = scored(record_of(TRUTH, TELLING, Thought("Hmm."), Finish("D = A")))
    keys = [(name, key) for name in ("overview", "behaviour", "diagnosis") for key in scores[name].value]
    assert scores["overview"].value == {"outcome": "contradicts data"}
    assert len({key for _, key in keys}) == len(keys)
    columns = {column.id for column in VIEWER.task_samples_view.columns if "score__" in column.id}
    assert columns - {f"score__{name}__{key}" for name, key in keys} == {"score__exact_match__exact_match"}


def test_scorers_that_share_a_context_do_not_mix_up_episodes():
    async def outcomes(*records):
        score = overview()
        states = [SimpleNamespace(store={STORE_KEY: record.to_json()}) for record in records]
        return [(await score(state, Target(TRUTH))).value["outcome"] for state in states]

    records = (record_of(TRUTH, Finish(answer)) for answer in (TRUTH, "D = A"))
    assert asyncio.run(outcomes(*records)) == ["solved", "guessed"]


def test_no_reducer_changes_the_means_of_counts_and_shares(tmp_path):
    reducers = ["pass_at_2", "max", "at_least_2", "mode"]
    log = evaluate(tmp_path, "il", "inquiry/ideal", {"variables": 3}, limit=1, epochs=Epochs(2, reducers))
    for name, key in (("behaviour", "experiments"), ("diagnosis", "bits_gained")):
        (result,) = (score for score in log.results.scores if score.name == name)
        expected = fmean(sample.scores[name].value[key] for sample in log.samples)
        assert result.metrics[key].value == pytest.approx(expected) != 1


def test_the_timeline_takes_the_latest_labels():
    record = record_of(TRUTH, Thought("Hmm."), Finish(TRUTH))
    earlier = {
        name: Score(value={}, metadata={"labels": [label, ""]})
        for name, label in (("behaviour", "statement"), ("behaviour1", "qualitative"))
    }
    text = scored(record, [diagnosis], earlier)["diagnosis"].explanation
    assert "qualitative" in text and "statement" not in text


@pytest.mark.parametrize(
    ("command", "log", "registers"),
    [("score", OLD_LOG, True), ("score", DATA / "none.eval", False), ("eval", OLD_LOG, False)],
)
def test_bare_names_are_registered_only_to_score_one_of_our_logs(command, log, registers, monkeypatch):
    registered = []
    monkeypatch.setattr(rescoring, "_register", lambda create, metrics: registered.append(create))
    rescoring.register_bare_names()
    with click.Context(click.Command(command)) as running:
        running.params["log_file"] = str(log)
        rescoring.register_bare_names()
    assert bool(registered) == registers
