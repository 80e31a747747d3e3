import pytest

from inquiry_eval import limits
from inquiry_eval.study.spec.cells import cells_of
from inquiry_eval.study.spec.study_file import read_study

START = "models: [inquiry/ideal]\nguides: [il, gil]\ncount: 3\n"
HORIZON = "task: horizon\nmodels: inquiry/ideal\nguides: il\n"


def cells(bench, text, **replacements):
    bench.write(text)
    return cells_of(read_study(bench.file, **replacements), bench.log_dir)


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        (START + "shot: 1", 4, "Did you mean 'shots'?"),
        (START + "max_token: 1", 4, "Did you mean 'max_tokens'?"),
        (START + "plugin: a.py", 4, "Did you mean 'plugins'?"),
        ("models: [inquiry/ideal]\nguides:\n  - il\n  - gill", 4, "Did you mean 'gil'?"),
        ("guides: il\nmodels:\n  - inquiry/ideal\n  - inquiry/novise", 4, "Did you mean 'novice'?"),
        ("guides: il\nmodels:\n  - opnai/gpt-4o", 3, "Did you mean 'openai'?"),
        ("guides: il\nmodels:\n  - gpt-4o", 3, "provider/name"),
        ("guides: il\nmodels:\n  - model: vllm/m\n    baseurl: x", 4, "Did you mean 'base_url'?"),
        ("guides: il\nmodels:\n  - model: vllm/m\n    base_url: 127.0.0.1:1", 4, "must look like"),
        ("guides: il\nmodels:\n  - model: vllm/m\n    args:\n      host: 0.0.0.0", 5, "127.0.0.1"),
        ("guides: il\nmodels:\n  - model: vllm/m\n    args: {hf_token: x}", 4, "environment"),
        ("guides: il\nmodels:\n  - label: x", 3, "needs a value for `model`"),
        ("guides: il\nmodels:\n  - vllm/m\n  - {model: vllm/m, top_p: 0.5}", 4, "`label:`"),
        (START + "shots:\n  - 0\n  - 2\nseed: 1", 6, "shots must be 0, 1 or 3"),
        (START + "equations: sciense\nshots: 1", 4, "Did you mean 'science'?"),
        (START + "equations: science\nvariables: 9", 5, "no equation with 9 inputs"),
        (START + "equations: laws.csv", 4, "no such file"),
        (START + "protocol: tool", 4, "Did you mean 'tools'?"),
        (START + "schedule: {a: 1}", 4, "schedule must look like"),
        (START + "options:\n  fade: 2", 5, "Unknown argument 'fade'"),
        (START + "plugins: [gone.py]", 4, "no Python file gone.py"),
        (START + "grids:\n  - shots: 1\n  - shoots: 3", 6, "Did you mean 'shots'?"),
        (START + "shots: []", 4, "empty list"),
        (START + "epochs: 0", 4, "epochs cannot be 0"),
        (START + "temperature: [0, 1]", 4, "once for each, with a label"),
        (START + "reasoning_effort: hard", 4, "cannot be 'hard'"),
        (START + "prices:\n  inquiry/ideal: {input: 1}", 5, "needs a value for `output`"),
        (START + "prices:\n  m:\n    input: 1\n    output: -1", 7, "output cannot be -1"),
        (START + "max_cost: lots", 4, "max_cost cannot be"),
        (START + "max_tokens: 0", 4, "whole number"),
        (START + "roles:\n  tutor: vllm/m", 5, "base_url"),
        (START + "roles:\n  tutor: {model: inquiry/ideal,\n    top_p: high}", 6, "top_p cannot be 'high'"),
        (START + "roles:\n  learner: inquiry/ideal", 5, "under `models`"),
        (START + "judge: inquiry/ideal\nroles: {judge: inquiry/novice}", 4, "Keep one"),
        (START + "grids:\n  - shots: 1\n  - seed: 1\n    shots: [0,\n      2]", 8, "shots must be"),
        (START + "shots: 2\ngrids:\n  - seed: 1", 4, "shots must be"),
        ("guides: il\nmodels:\n  - vllm/m\n  - [a]", 4, "model cannot be"),
        (START + "judge: vllm/m", 4, "base_url"),
        (START + "task: horizons", 4, "Did you mean 'horizon'?"),
        (START + "task: horizon", 3, "count does not apply to horizon"),
        (START + "top_level: 4", 4, "only with `task: horizon`"),
        (START + "grids:\n  - batch: 4", 5, "only with `task: horizon`"),
        (HORIZON + "epochs: 2", 4, "new equations"),
        (HORIZON + "top_level:\n  - 99", 5, "top_level cannot be 99"),
        (HORIZON + "equations: core", 4, "needs equations=ladder"),
        (START + "count: 4", 4, "already on line 3"),
        ("models: [inquiry/ideal]", 1, "No guides"),
        ("guides: [il]", 1, "no models"),
        ("- il", 1, "key: value"),
        ("", 1, "empty"),
    ],
)
def test_a_mistake_gets_its_line_before_anything_runs(bench, text, line, said):
    bench.write(text)
    output = bench.run(status=1)
    assert f"study.yaml, line {line}: " in output
    assert said in output
    assert not bench.log_dir.exists()


def test_an_oversized_grid_is_refused_without_being_expanded(bench):
    axis = list(range(1, 1001))
    bench.write(START + f"seed: {axis}\nbudget: {axis}\nschedule: {axis}\nvariables: {axis}")
    assert "limit of 10,000 cells" in bench.run(status=1)


def test_an_oversized_file_is_refused(bench):
    bench.write(START + "#" * limits.YAML_FILE_BYTES)
    assert "larger than the limit" in bench.plan(status=1)


def test_a_log_folder_that_cannot_be_used_is_refused(bench):
    bench.write(START)
    assert "mounted storage" in bench.run("--log-dir", "memory://logs", status=1)
    assert "Cannot write logs" in bench.run("--log-dir", str(bench.file), status=1)


@pytest.mark.parametrize(
    ("written", "expected"),
    [("[3, 4]", [[3], [4]]), ("3,4", [[3, 4]]), ("[[3, 4], 5]", [[3, 4], [5]]), ("[3, '3']", [[3]])],
)
def test_a_list_is_an_axis(bench, written, expected):
    found = cells(bench, f"models: inquiry/ideal\nguides: il\nvariables: {written}")
    assert [cell.variant.arguments["variables"] for cell in found] == expected


def test_grids_inherit_from_the_top_and_share_common_cells(bench):
    found = cells(bench, START + "grids:\n  - shots: [0, 1]\n  - {guides: gil, budget: [null, 5]}")
    assert [cell.name.removeprefix("inquiry/ideal ") for cell in found] == [
        "il count=3",
        "gil count=3",
        "il count=3 shots=1",
        "gil count=3 shots=1",
        "gil count=3 budget=5",
    ]


def test_model_option_replaces_the_models_and_keeps_the_settings_of_listed_ones(bench):
    text = """
        max_tokens: 50
        seed: 4
        guides: il
        models: [inquiry/ideal, {model: inquiry/novice, label: hot, temperature: 1, max_tokens: 9}]
    """
    found = cells(bench, text, models=["hot", "inquiry/systematic", "inquiry/novice"], limit=2)
    assert [(cell.model.label, cell.model.generation, cell.episodes) for cell in found] == [
        ("hot", {"max_tokens": 9, "temperature": 1}, 2),
        ("inquiry/systematic", {"max_tokens": 50}, 2),
    ]


@pytest.mark.parametrize(
    ("extra", "is_same"),
    [
        ("base_url: 'http://127.0.0.1:1/v1'", True),
        ("api_key: k, api_key_env: K, max_connections: 3, max_retries: 1", True),
        ("args: {tensor_parallel_size: 2, port: 1, api_key: k}", True),
        ("cache: true, batch: true, max_samples: 3", True),
        ("max_tokens: 5", False),
        ("temperature: 0.5", False),
        ("args: {quantization: awq}", False),
        ("label: other", False),
    ],
)
def test_only_what_can_change_a_result_identifies_a_cell(bench, extra, is_same):
    [plain] = cells(bench, "guides: il\ncount: 3\nmodels: [vllm/m]")
    [other] = cells(bench, f"guides: il\ncount: 3\nmodels: [{{model: vllm/m, {extra}}}]")
    assert (plain.key == other.key) == is_same


@pytest.mark.parametrize("label", ["../../up", "superseded", "..", "é" * 400])
def test_no_label_moves_a_cell_out_of_the_reports_sight(bench, label):
    [cell] = cells(bench, f"guides: il\ncount: 3\nmodels: [{{model: inquiry/ideal, label: '{label}'}}]")
    assert cell.folder.resolve().parent.parent == bench.log_dir
    assert cell.folder.parent.name != "superseded"


@pytest.mark.parametrize(
    ("settings", "to_run", "expected"),
    [
        ("", 174, None),
        ("max_connections: 1", 174, None),
        ("max_connections: 20", 174, 87),
        ("max_connections: 20", 100, 100),
        ("max_connections: 20", 0, None),
        ("max_connections: 20\nmax_samples: 7", 174, 7),
    ],
)
def test_open_episodes_come_in_equal_waves_unless_the_file_says(bench, settings, to_run, expected):
    bench.write(START + settings)
    assert read_study(bench.file).models[0].open_episodes(to_run) == expected


def test_batch_at_the_top_is_the_horizons_and_otherwise_the_providers(bench):
    (climbing,) = cells(bench, HORIZON + "batch: 4\ntop_level: 2")
    assert (climbing.variant.batch, climbing.model.generation) == (4, {})
    assert cells(bench, START + "batch: 4")[0].model.generation == {"batch": 4}


def test_python_is_an_axis_and_needs_a_sandbox_before_any_call(bench, server, study, monkeypatch):
    study(python=[False, True])
    without, with_it = cells_of(read_study(bench.file), bench.log_dir)
    assert set(with_it.variant.terms) - set(without.variant.terms) == {"python=true"}
    monkeypatch.setattr("inquiry_eval.study.running.runner.choose_sandbox", lambda named: None)
    assert "needs a sandbox" in bench.run(status=1)
    assert not server.requests


def test_levels_in_one_text_are_one_cell(bench):
    (cell,) = cells(bench, 'models: inquiry/ideal\nguides: il\nequations: ladder\nlevels: "1,2,8"\ncount: 6')
    budgets = [workload.by_role["learner"].whole_budget.calls for workload in cell.variant.workloads.values()]
    assert (cell.episodes, sorted(set(budgets))) == (6, [6 + 1, 7 + 1, 16 + 1])
