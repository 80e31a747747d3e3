import hashlib
from itertools import cycle, pairwise

import inspect_ai
import pytest
from inspect_ai.dataset import Sample
from installing import install
from playing import ROOT, answering, chat_for, evaluate, metrics, play_out, saying

from inquiry_eval import (
    Advice,
    Finish,
    Hypothesis,
    InquiryError,
    Lab,
    Observation,
    Set,
    Thought,
    Verdict,
    check,
    episode_record,
    gil,
    tasks,
)
from inquiry_eval.environment.rehearsal import rehearse
from inquiry_eval.plugins.catalogue import Catalogue

HEADER = "from inquiry_eval import Ask, Run, Thought, gil, hookimpl\n"
PREDICT_FIRST = """
def predict_first(notebook):
    for move in gil(notebook):
        if isinstance(move, Run):
            yield Ask({Thought}, "Predict the result.", tag="prediction")
        yield move

@hookimpl
def inquiry_guides():
    return {"predict_first": predict_first}
"""


def plugin(folder, body, name="mine.py"):
    (folder / name).write_text(HEADER + body)
    return str(folder / name)


def guide_plugin(folder, body):
    return plugin(folder, f"{body}\n@hookimpl\ndef inquiry_guides():\n    return {{'mine': mine}}\n")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    install(folder, *sorted((ROOT / "plugins").glob("inquiry-*")))
    return folder


@pytest.fixture
def installed(site, monkeypatch):
    monkeypatch.syspath_prepend(site)


def played(tmp_path, guide, **arguments):
    log = evaluate(
        tmp_path, "inquiry", "inquiry/novice", {"guide": guide, "schedule": "3-1"} | arguments, limit=1
    )
    return log, episode_record(log.samples[0])


def test_one_uninstalled_file_is_a_plugin(tmp_path):
    file = plugin(tmp_path, PREDICT_FIRST)
    log, record = played(tmp_path, "predict_first", plugin=file)
    assert [type(step) for step in record.steps[:3]] == [Set, Thought, Observation]
    assert (record.steps[1].tag, log.samples[0].scores["behaviour"].value["thoughts"]) == ("prediction", 4)
    digest = hashlib.sha256((HEADER + PREDICT_FIRST).encode()).hexdigest()
    assert log.eval.metadata["inquiry"]["guide_from"] == {
        "name": file,
        "version": "",
        "source_sha256": digest,
    }


def test_an_edit_changes_the_fingerprint_and_a_move_does_not(tmp_path):
    def fingerprint(body, name):
        return Lab("predict_first", plugin=plugin(tmp_path, body, name)).fingerprint

    first = fingerprint(PREDICT_FIRST, "a.py")
    assert (
        first
        == fingerprint(PREDICT_FIRST, "b.py")
        != fingerprint(PREDICT_FIRST.replace("Predict the", "Foresee the"), "a.py")
    )


def test_a_plugin_file_may_use_dataclasses(tmp_path):
    file = tmp_path / "mine.py"
    start = "from __future__ import annotations\nimport dataclasses\n"
    start += "@dataclasses.dataclass\nclass Box:\n    size: int\n"
    file.write_text(start + HEADER + PREDICT_FIRST)
    assert "predict_first" in Catalogue([str(file)]).guides


def test_predict(installed, tmp_path):
    log, record = played(tmp_path, "predict", start_after=1)
    assert sum(isinstance(step, Thought) and step.tag == "prediction" for step in record.steps) == 3
    owner = log.eval.metadata["inquiry"]["guide_from"]
    assert (owner["name"], owner["version"], len(owner["source_sha256"])) == ("inquiry-predict", "0.1.0", 64)


def test_fading_hints(installed, tmp_path):
    log, _ = played(tmp_path, "fading_hints", options={"fade_after": 2})
    prompts = "".join(message.text for message in log.samples[0].messages)
    assert (prompts.count("only one input"), prompts.count("Say ")) == (1, 2)
    with pytest.raises(InquiryError, match="Did you mean 'fade_after'"):
        Lab("fading_hints", fade_afer=2)


def test_counterexample(installed, tmp_path):
    _, record = played(tmp_path, "counterexample")
    given = [
        (a, c)
        for (a, _), (_, c) in pairwise(pairwise(record.steps))
        if getattr(c, "chosen_by", "") == "verifier"
    ]
    assert [verdict for verdict, _ in given] == [Verdict(False)] * 2


def test_socratic(installed, tmp_path):
    arguments, roles = {"guide": "socratic", "schedule": "3-1"}, {"tutor": saying("What did B do?")}
    log = evaluate(tmp_path, "inquiry", "inquiry/novice", arguments, limit=1, model_roles=roles)
    (sample,) = log.samples
    assert sum("Your tutor asks: What did B do?" in message.text for message in sample.messages) == 2
    briefs = [step.prompt for step in episode_record(sample).steps if isinstance(step, Advice)]
    assert [brief.count("Observation: ") for brief in briefs] == [3, 4]


def test_vote(installed):
    votes = cycle(["Hypothesis: D = A", "Hypothesis: D = -A*B - C", "?!", "D = A + B", "D = -(C + B*A)"])
    chat = chat_for("vote", schedule="1-1", roles={"learner": lambda prompt: next(votes)})
    play_out(chat, "novice")
    assert chat.episode.record.steps[-3:] == (
        Hypothesis("D = -A*B - C", chosen_by="guide"),
        Verdict(True),
        Finish("D = -A*B - C", chosen_by="guide"),
    )


def test_vote_asks_the_learner_when_no_vote_can_be_read(installed):
    chat = chat_for("vote", schedule="1", votes=2, roles={"learner": lambda prompt: "Hypothesis: D = ("})
    play_out(chat, "novice")
    assert [one.chosen_by for one in chat.episode.notebook.hypotheses] == ["learner"]


def test_reflect_carries_lessons_from_training_equations_to_test_ones(installed, tmp_path):
    arguments = {"guide": "reflect", "variables": 3}
    model = answering(lambda messages, tools: "Thought: Vary one." if len(messages) > 1 else "finish(D = A)")
    learned = evaluate(tmp_path / "learned", "inquiry", model, arguments | {"split": "train"})
    assert episode_record(learned.samples[0]).debrief == (Thought("Vary one.", "lesson"),)
    assert learned.samples[0].scores["behaviour"].value["thoughts"] == 0

    arguments |= {"memory": str(tmp_path / "learned")}
    tested = evaluate(tmp_path / "tested", "inquiry", model, arguments | {"split": "test"})
    assert [sample.messages[0].text.count("- Vary one.") for sample in tested.samples] == [1, 1]
    for asked in ({}, {"split": "train", "distractors": 1}):
        with pytest.raises(InquiryError, match="is the same equation as"):
            tasks.inquiry(**arguments | asked)
    with pytest.raises(InquiryError, match="nothing is remembered"):
        Lab(remembered=[Lab().conversation(Lab().problems[0]).episode.record])


def test_geometry(installed, tmp_path):
    log = evaluate(tmp_path, "aot_control", args={"equations": "geometry", "context": True}, limit=None)
    assert (log.status, len(log.samples), metrics(log)["missing"]) == ("success", 8, 0)
    assert log.eval.metadata["inquiry"]["equations_from"]["name"] == "inquiry-geometry"


def test_ramp(installed):
    (problem,) = Lab(equations="ramp").problems
    grip = "0.1 if surface == ice else 0.4 if surface == wood else 0.9"
    slides = f"9.8*mass*(sin(angle*pi/180) - ({grip})*cos(angle*pi/180))"
    assert problem.equation.grade(f"max(0, {slides})") == "correct"
    assert problem.equation.grade(slides) == "incorrect"


@pytest.mark.parametrize(
    "name", ["predict", "fading-hints", "counterexample", "geometry", "ramp", "socratic", "vote", "reflect"]
)
def test_shipped_plugins_conform(installed, name):
    assert len(check(f"inquiry-{name}")) == 1


@pytest.mark.parametrize("guide", ["predict", "fading_hints", "counterexample"])
def test_the_three_settings_work_with_a_plugins_guide(installed, guide):
    lab = Lab(guide, budget=6, verifier="data", calculator=True)
    chat = lab.conversation(lab.problems[0])
    assert "calculate(" in chat.request()[0].content
    rehearse(chat.episode)
    assert len(chat.episode.record.observations) == 6
    assert {step.basis for step in chat.episode.record.steps if isinstance(step, Verdict)} == {"data"}


def test_a_duplicate_name_names_both_owners(installed, tmp_path):
    file = plugin(tmp_path, PREDICT_FIRST.replace('"predict_first"', '"predict"'))
    with pytest.raises(InquiryError, match=r"both inquiry-predict 0.1.0 and .*mine.py"):
        Lab(plugin=file)


def test_a_broken_installed_plugin_is_named_and_stops_nothing_else(tmp_path, monkeypatch):
    info = tmp_path / "shaky-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: shaky\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[inquiry_eval]\nshaky = shaky_module\n")
    (tmp_path / "shaky_module.py").write_text("raise SystemExit('no licence server')")
    monkeypatch.syspath_prepend(tmp_path)
    assert metrics(evaluate(tmp_path / "logs", "ao"))["accuracy"] == 1
    with pytest.raises(InquiryError, match="shaky failed to load: SystemExit: no licence server"):
        Lab("shaky_guide")
    other = inspect_ai.Task(dataset=[Sample(input="hello")], solver=[])
    assert (
        inspect_ai.eval(other, model="mockllm/model", log_dir=str(tmp_path / "logs"))[0].status == "success"
    )


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("1/0", r"mine.py, line 2 failed to load: ZeroDivisionError"),
        ("def (", "SyntaxError"),
        ("def inquiry_guides():\n    return {'a': gil}", "offers nothing"),
        ("@hookimpl\ndef inquiry_guide():\n    return {'a': gil}", "Did you mean 'inquiry_guides'"),
        ("@hookimpl\ndef inquiry_guides():\n    return [gil]", "must return a dict"),
        ("@hookimpl\ndef inquiry_guides():\n    return {'gil': gil}", "both inquiry-eval"),
        (
            "@hookimpl\ndef inquiry_equation_sets():\n    return {'s': ['y = a', 'y = (']}",
            "'s' of .*equation 2",
        ),
    ],
)
def test_a_broken_plugin_file_names_its_cause(tmp_path, body, message):
    with pytest.raises(InquiryError, match=message):
        check(plugin(tmp_path, body))


def test_a_guide_that_fails_does_so_before_any_call(tmp_path):
    file = guide_plugin(
        tmp_path, "def mine(notebook):\n    yield from gil(notebook) if notebook.hypotheses[0] else ()"
    )
    with pytest.raises(InquiryError, match=r"Guide 'mine' from .*mine.py.*IndexError.*\(mine.py, line \d+\)"):
        Lab("mine", plugin=file)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("def mine(notebook):\n    while True:\n        yield Ask({Thought})", "does not end"),
        (
            "def mine(notebook):\n    for n in range(99):\n        yield Run({notebook.inputs[0]: n})",
            "overruns the budget",
        ),
        (
            "runs = []\ndef mine(notebook):\n    runs.append(1)\n    yield Ask({Thought}, str(len(runs)))",
            "carries state",
        ),
        (
            "def mine(notebook):\n    for move in gil(notebook):\n        yield move\n"
            "        notebook.hypotheses and isinstance(move, Run) and notebook.verdicts[-1]",
            "verifier=none",
        ),
        ("def mine(notebook, level):\n    yield from gil(notebook)", "needs the option level"),
    ],
)
def test_check_finds_faults(tmp_path, body, message):
    with pytest.raises(InquiryError, match=message):
        check(guide_plugin(tmp_path, body))


def test_check_takes_a_function_a_name_or_a_file(tmp_path):
    (tmp_path / "mine.txt").write_text("y = a*b\ny = a*b\n")
    assert (
        check(gil)
        == check("gil")
        == ["guide gil: ends, keeps to the budget, and carries no state between episodes"]
    )
    assert check(tmp_path / "mine.txt") == [
        "equations: 2 equations, each correct against itself; "
        "repeats of an earlier one: 1; the inputs are a b"
    ]
    assert check(lambda notebook: iter(()))[0].endswith("it runs no experiment")
