"""Every file in tasks/, cut down."""

from pathlib import Path

import jinja2
import pytest

from inquiry_eval.study.spec.study_file import read_study

TASKS = Path(__file__).parents[2] / "tasks"
CELLS_FOR_EACH_MODEL = {"main": 27, "priors": 4, "coefficients": 8, "schedules": 5, "cycles": 5, "quick": 4}
PAPERS = [name for name in CELLS_FOR_EACH_MODEL if name != "quick"]


@pytest.mark.slow
@pytest.mark.usefixtures("no_workers")
@pytest.mark.parametrize("name", CELLS_FOR_EACH_MODEL)
def test_the_file_runs(bench, name):
    bench.file = TASKS / f"{name}.yaml"
    bench.run("--model", "inquiry/ideal", "--limit", "1")
    results = [(log.status, log.results.completed_samples) for log in bench.headers()]
    assert results == [("success", 1)] * CELLS_FOR_EACH_MODEL[name]
    assert len(read_study(bench.file).models) == (7 if name in PAPERS else 3)


@pytest.mark.slow
def test_the_horizon_file_can_be_planned(bench):
    bench.file = TASKS / "horizon.yaml"
    assert "2 cells, 240 episodes" in bench.plan()


@pytest.mark.parametrize("name", PAPERS)
def test_the_papers_models_have_what_vllm_needs(name):
    study = read_study(TASKS / f"{name}.yaml")
    args = {model.name.rpartition("/")[2]: model.args for model in study.models}
    assert args["Llama-3.3-70B-Instruct"]["tensor_parallel_size"] * 80 > 2 * 70
    template = jinja2.Template((study.directory / args["vicuna-13b-v1.5"]["chat_template"]).read_text())
    turns = [
        {"role": role, "content": text}
        for role, text in zip(("user", "assistant", "user"), "abc", strict=True)
    ]
    prompt = template.render(messages=turns, bos_token="<s>", eos_token="</s>", add_generation_prompt=True)
    assert prompt == "<s>USER: a ASSISTANT: b</s>USER: c ASSISTANT:"
