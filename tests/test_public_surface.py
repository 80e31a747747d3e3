"""What programs may rely on. Add to these lists; never take from them."""

import inspect

import click
import pytest
from playing import evaluate, metrics

import inquiry_eval
from inquiry_eval import tasks
from inquiry_eval.cli import main
from inquiry_eval.guides.built_in import GUIDES
from inquiry_eval.plugins import hooks

NAMES = """Advice Ask Calculate Consult Env Episode Equation Finish Grade Guide Hint Hypothesis InquiryError
Lab Move Note Notebook Observation Poll Polled Refute Run Set Simulator Submit Tell Thought ToolUse Unusable
Verdict Verify ao aot aot_control check episode_record episode_solver episode_tools episodes_frame
equation_dataset gil gil_reasoning gil_step gil_strategy grade hookimpl il il_matched il_ver read_profiles
steps_frame support while_playing"""
ARGUMENTS = {
    "equations": "core",
    "variables": None,
    "count": None,
    "naming": None,
    "context": False,
    "distractors": 0,
    "noise": 0,
    "shots": 0,
    "seed": 0,
    "schedule": "2n+1,n,n",
    "budget": None,
    "verifier": None,
    "calculator": False,
    "protocol": "text",
    "prompts": None,
    "plugin": None,
    "replay": None,
    "options": None,
    "levels": None,
    "split": None,
    "digits": None,
    "enforce_ranges": False,
    "skip_bad_rows": False,
    "verdicts": None,
    "python": False,
    "python_calls": 10,
    "sandbox": None,
    "history": "taken",
    "memory": None,
}
PARAMETERS = {
    "grade": "answer truth inputs output",
    "check": "target options",
    "equation_dataset": "equations arguments",
    "episode_solver": "wrap",
    "episode_record": "source",
    "Lab": "guide records roles remembered arguments",
    "Episode": """equation guide schedule budget verifier calculator noise seed prompts operators replay
    verdicts tools memory""",
    "Ask": "kinds prompt tag hint may_wait",
    "Run": "values",
    "Set": "values chosen_by",
    "Observation": "values result chosen_by",
    "Thought": "text tag chosen_by",
    "Tell": "text tag",
    "Hint": "text tag in_request",
    "Verify": "most",
    "Hypothesis": "equation tag chosen_by",
    "Verdict": "correct basis unreadable",
    "Finish": "equation chosen_by",
    "Unusable": "problem reply",
    "Consult": "prompt role",
    "Poll": "kind count prompt temperature",
    "Submit": "step",
    "Advice": "role prompt text",
    "Polled": "answers",
    "ToolUse": "name arguments result",
    "Env": "guide reward task_arguments",
    "episode_tools": "",
    "while_playing": "state",
}
SCORE_KEYS = {
    "behaviour": """strategic repeated_point random controlled repeated_hypothesis numerical_modification
    term_modification quantitative qualitative statement cause_effect verification calculation
    calculation_correct experiments thoughts hypotheses verdicts unusable_replies tool_calls claims_true
    confounded empty_advice hints""",
    "diagnosis": """solved no_answer abandoned contradicts_data underdetermined outside_family fits_data
    guessed
    knowable_after candidates_left bits_gained bits_available bits_ratio hypotheses_fit kept_refuted
    solved_cycle solved_early prediction terms_found laws_found boundaries_found boundaries_guessed""",
}
FLAGS = {
    "show": "-T --sample-id --learner --templates",
    "check": "-T",
    "summary": "",
    "export": "--out --outcome",
    "play": "-T --name --limit --sample-id --log-dir",
    "study run": "--log-dir --model --limit --max-cost --workers --scheduler",
    "study plan": "--log-dir --model --limit --max-cost --reply-tokens",
    "report": "--out --baseline --name",
    "labels export": "--out --count --seed",
    "labels agree": "--key",
    "compare": "",
}


def test_every_public_function_and_class_says_what_it_does():
    public = [getattr(inquiry_eval, name) for name in inquiry_eval.__all__]
    defined = [one for one in public if inspect.isroutine(one) or inspect.isclass(one)]
    # A dataclass with no docstring gets its signature for one.
    assert [one for one in defined if not one.__doc__ or one.__doc__.startswith(f"{one.__name__}(")] == []


def test_names():
    assert inquiry_eval.__all__ == NAMES.split()
    assert all(getattr(inquiry_eval, name) is not None for name in NAMES.split())
    assert {name for name in vars(hooks) if name.startswith("inquiry_")} == {
        "inquiry_guides",
        "inquiry_equation_sets",
    }


@pytest.mark.parametrize("name", PARAMETERS)
def test_parameters(name):
    assert list(inspect.signature(getattr(inquiry_eval, name)).parameters) == PARAMETERS[name].split()


@pytest.mark.parametrize("name", ["inquiry", *GUIDES])
def test_task_arguments(name):
    parameters = inspect.signature(getattr(tasks, name)).parameters.values()
    defaults = {one.name: one.default for one in parameters if one.kind is not one.VAR_KEYWORD}
    assert defaults == ARGUMENTS | ({"guide": "gil"} if name == "inquiry" else {})


@pytest.mark.parametrize("path", FLAGS)
def test_flags(path):
    command = main
    for word in path.split():
        command = command.get_command(None, word)
    flags = {flag for one in command.params if isinstance(one, click.Option) for flag in one.opts}
    assert flags == set(FLAGS[path].split())


def test_score_keys_are_pinned_and_in_the_manual(tmp_path, request):
    log = evaluate(tmp_path, limit=1)
    scores = log.samples[0].scores
    manual = (request.config.rootpath / "docs/scores.md").read_text(encoding="utf-8")
    assert list(scores) == ["exact_match", "overview", *SCORE_KEYS]
    assert set(metrics(log)) == {
        "accuracy",
        "stderr",
        "accuracy_3_inputs",
        "limited",
        "unreadable",
        "missing",
    }
    assert set(scores["exact_match"].metadata) == {
        *("outcome", "end", "closed_by", "calls", "cut_off"),
        *("limit", "decoding", "answered_by"),
    }
    for name, keys in SCORE_KEYS.items():
        assert set(scores[name].value) == set(keys.split())
        assert [key for key in keys.split() if f"`{key}`" not in manual] == []
