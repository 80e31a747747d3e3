"""The models side by side, the guidance against its placebo, and the commands that run a report again."""

import shlex
from math import isnan

import pytest
from inspect_ai.log import read_eval_log
from inspect_ai.model import GenerateConfig, ModelConfig
from installing import command

from benchmarks.significance import false_leaderboards, real_structures
from inquiry_eval.report.data.results import read_results
from inquiry_eval.report.sections.commands import commands
from inquiry_eval.report.stats.ranking import leaderboards, rank


def boards(logs):
    return leaderboards(read_results(logs).conditions)


def models(forge, guide="gil", **results):
    return [forge(guide, letters, model=f"lab/{name}") for name, letters in results.items()]


def test_models_are_ranked_on_shared_equations_and_a_trial_takes_no_place(forge):
    (board,) = boards(models(forge, poor="I" * 12, trial="CC", best="C" * 11 + "I", second="ICCCCCCCC..."))
    figures = [(board.names[run], one.value) for run, one in board.ranking.figures.items()]
    assert figures == [("lab/best", 1), ("lab/second", 8 / 9), ("lab/poor", 0)]
    assert max(one.holm_p / one.comparison.p_value for one in board.contrasts.values()) == 3
    assert board.verdict == (
        "None is clearly best. Real gaps, by place: 1 is ahead of 3; 2 is ahead of 3. "
        "The rest could be chance. Not ranked, for having under half the equations: lab/trial."
    )


def test_an_adaptive_trial_takes_no_place(forge):
    full = forge.ladder("il", {1: "CCCCCC", 2: "CCCIII", 4: "IIIIII"}, is_adaptive=True)
    ranking = rank(read_results([full, forge.ladder("gil", {1: "C", 8: "C"}, is_adaptive=True)]).conditions)
    assert [[one.name.guide for one in own] for own in (ranking.figures, ranking.too_small)] == [
        ["il"],
        ["gil"],
    ]


def test_reference_learners_are_floor_and_ceiling_and_displace_no_model(forge, section):
    ends = [forge("gil", "C" * 20, model="inquiry/ideal"), forge("gil", "I" * 20, model="inquiry/guesser")]
    found = section("models", [*ends, *models(forge, good="C" * 8 + "I", bad="I" * 8 + "C")])
    assert [row["role"] for row in found.table.data] == ["ceiling", "", "", "floor"]
    assert [row["accuracy"] for row in found.table.data] == [1, 8 / 9, 1 / 9, 0]
    assert [row["lead"] for row in found.table.data[:3]] == [1 / 9, 7 / 9, 1 / 9]
    assert {mark.series for mark in found.charts[0].marks} - {""} == set(found.charts[0].ruled)


def test_a_setting_is_shared_whatever_the_decoding_and_all_are_corrected_together(forge):
    def warm(log):
        log.plan.config.temperature = 1.0

    logs = [*models(forge, a="C" * 6), forge("gil", "I" * 6, model="lab/b", edit=warm)]
    (alone,) = boards([*logs, forge("gil", "CI", model="lab/c", noise=0.1)])
    assert sorted(alone.names.values()) == ["lab/a", "lab/b, temperature=1"]
    assert alone.verdict == "lab/a is clearly best. Every gap is real."
    both = boards(logs + models(forge, "il", a="CI", b="IC"))
    assert [(one.title, one.verdict[:6]) for one in both] == [("il", "No gap"), ("gil", "No gap")]


def test_adaptive_runs_are_ranked_by_horizon(forge, section):
    results = {"weak": {1: "C" * 8, 2: "I" * 8, 8: "I" * 8}, "strong": {1: "C" * 8, 4: "C" * 8, 8: "I" * 8}}
    logs = [forge.ladder("gil", own, is_adaptive=True, model=f"lab/{name}") for name, own in results.items()]
    strong, weak = section("models", logs).table.data
    assert (strong["model"], strong["ahead_of"]) == ("lab/strong", "2")
    assert strong["lead"] == strong["horizon"] / weak["horizon"] and isnan(weak["lead"])


def test_equal_models_seldom_show_a_real_gap():
    assert false_leaderboards(real_structures()["core"], models=4, settings=2, runs=150) <= 0.06


def test_compare_prints_the_reports_ranking(inquiry, forge, section, tmp_path):
    logs = models(forge, b="CCCCCCCI", a="IIIIIIII", c="CCCCCCCC")
    output = inquiry("compare", *logs).stdout
    assert output == inquiry("compare", tmp_path / "logs").stdout
    title, *rows, verdict = output.splitlines()
    assert title.startswith("gil: Accuracy (%) on 8 equations")
    assert [row.split()[1] for row in rows] == ["lab/c", "lab/b", "lab/a"]
    assert [verdict] == list(section("models", logs).remarks.values())
    assert "  lab/a, il  " in inquiry("compare", *logs, forge("il", "IIIIIIII", model="lab/a")).stdout
    assert "only one run" in inquiry("compare", logs[0]).stderr


@pytest.mark.slow
def test_profiles_alone_make_a_report_with_the_models_side_by_side(inquiry, run, read_csv, tmp_path):
    options = {"folder": tmp_path / "logs", "limit": None, "task_args": {"count": 2, "skills": "check,stop"}}
    for model in ("inquiry/guesser", "inquiry/ideal"):
        run("profile", model, **options)
    result = inquiry("report", tmp_path / "logs", "--out", tmp_path / "out", "--name", "inquiry/ideal=Ideal")
    assert result.stdout.startswith("2 skill profiles.") and (tmp_path / "out/figures/profile.pdf").exists()
    rows = [row for row in read_csv(tmp_path / "out/tables/profile.csv") if row["difficulty"] == "all"]
    assert {row["model"] for row in rows} == {"Ideal", "inquiry/guesser"}
    assert [row["score"] for row in rows if row["model"] == "Ideal"] == [1, 1]
    output = inquiry("compare", tmp_path / "logs").stdout
    assert output.count("4 items scored") == output.count("  check ") == 2


def test_help_is_measured_against_the_control_and_the_placebo_of_its_timing(forge, section, stated):
    def helped(results, hints, **options):
        def edit(log):
            for sample in log.samples:
                sample.scores["behaviour"].value["hints"] = hints

        return forge("support", results, options=options, edit=edit)

    logs = [
        forge("il_matched", "IIII"),
        helped("CCCC", 2, kind="scaffold"),  # `when` is `needed` by default
        helped("CIII", 3, kind="placebo", when="needed"),
        helped("CCCI", 9, kind="placebo", when="always"),
    ]
    rows = {row["hints"]: row for row in section("guidance", logs).table.data}
    assert [rows[hints]["over_control"] for hints in (2, 3, 9)] == [1, 0.25, 0.75]
    assert [rows[hints].get("over_placebo") for hints in (2, 3, 9)] == [0.75, None, None]
    assert rows[2]["over_control_p_holm"] == 4 / 8 and rows[2]["tokens"] > 0
    assert "Python" not in stated(logs)["lab/model"]
    assert section("guidance", [logs[0], forge("gil", "CCCC")]) is None


def test_a_replayed_log_is_named_whole(forge):
    name = "2030-01-01T00-00-00+00-00_gil-reasoning_AbCdEfGhIjKlMnOpQrStUv.eval"

    def edit(log):
        log.eval.metadata["inquiry"]["replay"] = f"/home/ann lee/logs/{name}"

    assert read_results(forge("gil", "C", edit=edit)).conditions[0].name.setup == f"replay={name}"


def test_commands_hold_no_secret_and_keep_text_as_text(forge):
    def edit(log):
        spec = log.eval
        spec.model_base_url = "http://ann:SECRET@127.0.0.1/v1"
        spec.model_args = {
            "api_key": "SECRET",
            "proxy": "http://a:SECRET@127.0.0.1/?key=SECRET",
            "revision": "1",
        }
        spec.model_generate_config = GenerateConfig(extra_body={"auth": {"access_token": "SECRET"}, "k": 1})
        spec.model_roles = {"tutor": ModelConfig(model="lab/t", args={"default_headers": {"x": "SECRET"}})}

    model = "lab/it's $(a) `b`; c"
    log = forge("mine", "C", model=model, edit=edit, plugin=["/home/ann/p.py"], options={"api_key": "SECRET"})
    results = read_results(log)
    line, _ = commands(results.logs, [])
    words = shlex.split(line)
    assert words[:7] == ["inspect", "eval", "inquiry_eval/inquiry", "--model", model, "-T", "guide=mine"]
    assert {'revision="1"', 'plugin=["p.py"]', '{"auth": {}, "k": 1}'} <= set(words)
    assert "SECRET" not in line + str(results.conditions[0].identity)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "arguments", "options"),
    [
        ("support", {"kind": "prompt", "noise": 0.1, "schedule": "1,2", "variables": [3]}, {"limit": (1, 3)}),
        ("horizon", {"guide": "il", "max_episodes": 2}, {"limit": None, "temperature": 0.5, "epochs": 2}),
        ("profile", {"count": 2, "skills": "check,stop"}, {"limit": None, "stop_seqs": ["a", "b"]}),
    ],
)
def test_the_command_makes_the_same_run(run, tmp_path, task, arguments, options):
    log = run(task, "inquiry/novice", task_args=arguments, **options)
    line, _ = commands(read_results(log, with_profiles=True).logs, [])
    assert command(*shlex.split(line), "--display", "none", cwd=tmp_path).returncode == 0
    (again,) = (tmp_path / "again").glob("*.eval")
    first, second = (read_eval_log(one) for one in (log, again))
    assert first.eval.metadata == second.eval.metadata and first.plan.config == second.plan.config
    assert [(one.id, one.epoch) for one in first.samples] == [(one.id, one.epoch) for one in second.samples]
