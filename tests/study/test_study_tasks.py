"""The files in tasks/: each is planned, and one is run."""

from pathlib import Path

import jinja2
import pytest

from inquiry_eval.guides.built_in import FAIR_CONTROL, PAPER_GUIDES
from inquiry_eval.study.spec.study_file import read_study

TASKS = Path(__file__).parents[2] / "tasks"
PAPERS = {"main": 30, "priors": 4, "coefficients": 13, "schedules": 10, "cycles": 10}
CELLS_FOR_EACH_MODEL = PAPERS | {
    "quick": 4,
    "horizon": 3,
    "profile": 1,
    "regimes": 3,
    "python": 6,
    "small-model": 3,
    "small-priors": 2,
    "small-profiles": 1,
    "guidance": 22,
}


FILES = [  # planning a profile draws its 400 items
    pytest.param(file, id=file.stem, marks=[pytest.mark.slow] if "profile" in file.stem else [])
    for file in sorted(TASKS.glob("*.yaml"))
]


@pytest.mark.parametrize("file", FILES)
def test_the_file_can_be_planned_and_its_guided_runs_have_the_fair_control_first(bench, file):
    bench.file = file
    assert f": {CELLS_FOR_EACH_MODEL[file.stem]} cell" in bench.plan("--model", "inquiry/ideal")
    for grid in read_study(file).grids:
        guides = [guide.value for guide in grid.guides]
        assert guides[0] == FAIR_CONTROL or not any(guide.startswith("gil") for guide in guides)


def test_the_main_grid_has_the_papers_nine_guides():
    (grid,) = read_study(TASKS / "main.yaml").grids
    assert tuple(guide.value for guide in grid.guides[1:]) == PAPER_GUIDES


@pytest.mark.usefixtures("no_workers")
def test_the_quick_file_runs(bench):
    bench.file = TASKS / "quick.yaml"
    output = bench.run("--model", "inquiry/ideal", "--limit", "1")
    assert [(log.status, log.results.completed_samples) for log in bench.headers()] == [("success", 1)] * 4
    assert output.count("100.0%") == 4


@pytest.mark.parametrize("name", PAPERS)
def test_the_papers_models_have_what_vllm_needs(name):
    study = read_study(TASKS / f"{name}.yaml")
    assert len(study.models) == 7
    args = {model.name.rpartition("/")[2]: model.args for model in study.models}
    assert args["Llama-3.3-70B-Instruct"]["tensor_parallel_size"] * 80 > 2 * 70
    template = jinja2.Template((study.directory / args["vicuna-13b-v1.5"]["chat_template"]).read_text())
    turns = [
        {"role": role, "content": text}
        for role, text in zip(("user", "assistant", "user"), "abc", strict=True)
    ]
    prompt = template.render(messages=turns, bos_token="<s>", eos_token="</s>", add_generation_prompt=True)
    assert prompt == "<s>USER: a ASSISTANT: b</s>USER: c ASSISTANT:"
