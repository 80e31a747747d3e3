from math import isnan, nan

import pytest
from inspect_ai.scorer import Score
from scipy import stats
from statsmodels.stats.multitest import multipletests

from inquiry_eval import InquiryError, episodes_frame


def pairs(found):
    return [(row["guide"], row["baseline"]) for row in found.table.data]


def scores(scorer, key, values):
    def edit(log):
        for sample, value in zip(log.samples, values, strict=True):
            sample.scores[scorer].value[key] = value

    return edit


def sent(**decoding):
    return lambda log: log.samples[0].scores["exact_match"].metadata.update(decoding=decoding)


def test_accuracy_has_a_row_for_each_guide_under_its_model_and_a_column_for_each_number_of_examples(
    section, forge
):
    logs = [forge("gil", "CCCI", shots=1), forge("gil", "CCEI"), forge("il", "CIII")]
    table = section("accuracy", logs).table
    assert (table.header, list(table.groups)) == (["Guide", "0 examples", "1 example"], ["lab/model"])
    assert [[cell.split("\n")[0] for cell in row] for row in table.rows] == [
        ["il", "25.0", "–"],
        ["gil", "66.7†", "75.0"],
    ]
    assert all(row["low"] < row["accuracy"] < row["high"] for row in table.data)


@pytest.mark.parametrize(
    ("model", "settings", "expected"),
    [
        ("vllm/Qwen/Qwen2.5-32B-Instruct", {}, 0.201),
        ("vllm/Qwen/Qwen2.5-32B-Instruct", {"shots": 3}, 0.253),
        ("hf/meta-llama/Meta-Llama-3.1-8B-Instruct", {}, 0.063),
        ("openai/gpt-4o-2024-08-06", {}, 0.195),
        ("vllm/lmsys/vicuna-13b-v1.5", {}, 0.006),
        ("openai/gpt-4o-mini", {}, nan),
        ("vllm/Qwen/Qwen2.5-32B-Instruct-AWQ", {}, nan),
        ("openai/gpt-4o", {"equations": "nested"}, nan),
        ("openai/gpt-4o", {"variables": [3]}, nan),
        ("openai/gpt-4o", {"edit": sent(temperature=None)}, nan),
        ("openai/gpt-4o", {"edit": lambda log: setattr(log.plan.config, "temperature", 1.0)}, nan),
    ],
)
def test_the_papers_figure_appears_only_for_its_own_conditions(section, forge, model, settings, expected):
    found = section("accuracy", forge("gil", "CI", model=model, **settings))
    assert found.table.data[0]["published"] == pytest.approx(expected, nan_ok=True)
    assert ("other prompts and other samples" in found.caption) == (not isnan(expected))
    assert ("paper" in found.table.rows[0][-1]) == (not isnan(expected))


def test_each_guide_has_its_usual_baselines_and_holms_correction(section, forge):
    logs = [forge("il", "IIIIII"), forge("il_ver", "CIIIII"), forge("gil", "CCCCCC")]
    found = section("baselines", [*logs, forge("mine", "CCCCCI", plugin=["p.py"], options={"k": 1})])
    assert pairs(found) == [("il_ver", "il"), ("gil", "il"), ("gil", "il_ver"), ("mine", "gil")]
    data = found.table.data
    assert [row["difference"] for row in data] == pytest.approx([1 / 6, 1, 5 / 6, -1 / 6])
    assert [row["p"] for row in data] == pytest.approx([1, 1 / 32, 1 / 16, 1])
    assert [row["p_holm"] for row in data] == pytest.approx(
        multipletests([1, 1 / 32, 1 / 16, 1], method="holm")[1]
    )
    assert not any(row["significant"] for row in data)
    assert section("baselines", [logs[0], logs[2]]).table.data[0]["significant"] == 1


def test_a_baseline_has_the_same_model_examples_and_settings(section, forge):
    others = [forge("il", "CI", model="lab/other"), forge("il", "CI", shots=1), forge("il", "CI", noise=0.1)]
    guided = forge("gil", "CC", schedule="4-3-3")
    assert section("baselines", [guided, *others]) is None
    assert pairs(section("baselines", [guided, *others, forge("il", "CI")])) == [("gil", "il")]


def test_the_baseline_can_be_chosen(section, forge):
    logs = [forge(guide, "CI") for guide in ("il", "ao", "mine")]
    assert pairs(section("baselines", logs)) == [("ao", "il"), ("mine", "il")]
    assert pairs(section("baselines", logs, ["ao"])) == [("il", "ao"), ("mine", "ao")]
    assert pairs(section("baselines", logs, ["mine=ao"])) == [("ao", "il"), ("mine", "ao")]
    with pytest.raises(InquiryError, match="Did you mean 'mine'"):
        section("baselines", logs, ["mien"])
    with pytest.raises(InquiryError, match="GUIDE=BASELINE"):
        section("baselines", logs, ["il=il"])


def test_accuracy_by_inputs(section, forge):
    data = section("accuracy_by_inputs", forge("gil", "CCCIII")).table.data
    assert [(row["variables"], row["accuracy"]) for row in data] == [(3, 1), (4, 0.5), (5, 0)]
    assert section("accuracy_by_inputs", forge("gil", "CC")) is None


def test_accuracy_by_cycle_accumulates(section, forge):
    log = forge(edit=scores("diagnosis", "solved_cycle", [1, 1, 3, nan, 2, nan]))
    assert [row["accuracy"] for row in section("accuracy_by_cycle", log).table.data] == [2 / 6, 3 / 6, 4 / 6]
    unverified = forge("il", edit=lambda log: log.eval.metadata["inquiry"].update(verifier="none"))
    assert section("accuracy_by_cycle", unverified) is None


@pytest.mark.parametrize(
    ("name", "settings", "levels"),
    [
        ("schedule", [{"schedule": "10-3-3"}, {"schedule": "7-3-3"}], ["7-3-3", "10-3-3"]),
        (
            "naming",
            [{"naming": "symbols", "context": True}, {"naming": "abstract"}],
            ["abstract, no context", "symbols, with context"],
        ),
        ("set", [{"equations": "intercept"}, {"variables": [3]}], ["core (variables=3)", "intercept"]),
    ],
)
def test_accuracy_by_a_setting_holds_all_else_equal(section, forge, name, settings, levels):
    first, unlike = forge("gil", "CI", **settings[0]), forge("gil", "II", noise=0.1, **settings[1])
    assert section(f"accuracy_by_{name}", [first, unlike]) is None
    data = section(f"accuracy_by_{name}", [first, unlike, forge("gil", "CC", **settings[1])]).table.data
    assert [(row["level"], row["accuracy"]) for row in data] == list(zip(levels, [1, 0.5], strict=True))


def test_behaviour_is_a_mean_over_the_equations_to_which_it_applies(section, forge):
    edit = scores("behaviour", "strategic", [1, nan, 0.5, nan, 0, nan, 0.5, 1])
    table = section("exploration", forge("gil", "CCCC", "CCCC", edit=edit)).table
    row = table.data[0]
    assert (row["strategic"], row["strategic_n"]) == (pytest.approx(2 / 3), 3)
    assert row["strategic_sem"] == pytest.approx(stats.sem([0.5, 0.5, 1]))
    assert table.rows[0][table.header.index("Strategic")] == "0.67 ± 0.17\nn = 3"


def test_the_hypothesis_table_gives_its_support(section, forge, real_log):
    support = (episodes_frame(real_log)["hypotheses"] > 1).sum()
    table = section("hypotheses", real_log).table
    assert table.data[0]["support"] == support and f"n ({support})" in table.note

    def one_hypothesis(log):
        for key in ("repeated_hypothesis", "numerical_modification", "term_modification"):
            log.samples[0].scores["behaviour"].value[key] = nan

    assert section("hypotheses", forge("gil", "C", edit=one_hypothesis)) is None


def test_outcomes_are_the_diagnosis_scorers(section, real_log):
    (row,) = section("failures", real_log).table.data
    expected = episodes_frame(real_log)["diagnosis"].value_counts(normalize=True).to_dict()
    assert len(expected) > 1 and {kind: row[kind] for kind in expected} == pytest.approx(expected)


def test_without_a_family_what_needs_one_is_missing(section, run, scripted, tmp_path):
    (tmp_path / "laws.txt").write_text("y = a*b\n")
    options = {"task_args": {"equations": str(tmp_path / "laws.txt")}}
    log = run("ao", scripted(lambda _: "Action: finish(a + b)"), **options)
    (row,) = section("failures", log).table.data
    assert row["guessed"] == 1 and isnan(row["underdetermined"])
    assert section("candidates", log) is None


def test_an_episode_that_ended_keeps_its_candidates(section, forge):
    def edit(log):
        for sample, counts in zip(log.samples, ([100, 4], [4, 1, 1]), strict=True):
            sample.scores["diagnosis"].metadata["candidates"] = counts

    data = section("candidates", forge("gil", "CC", edit=edit)).table.data
    assert [row["candidates"] for row in data] == pytest.approx([20, 2, 2])


def test_failed_episodes_count_towards_the_tokens_for_a_solved_one(section, forge):
    log = forge("gil", "CICI")
    spent = episodes_frame(log)[["input_tokens", "output_tokens"]].sum().sum()
    assert section("tokens", log).table.data[0]["tokens_per_solved"] == spent / 2
    unsolved = section("tokens", forge("gil", "II"))
    assert isnan(unsolved.table.data[0]["tokens_per_solved"]) and not unsolved.has_figure


def test_false_claims_and_early_solutions_are_shown(section, forge):
    table = section("reasoning", forge("gil", "CC", edit=scores("behaviour", "claims_true", [1, 0]))).table
    assert table.rows[0][table.header.index("Claims true")] == "0.50 ± 0.50"
    table = section("evidence", forge("gil", "CC", edit=scores("diagnosis", "solved_early", [1, 1]))).table
    assert table.rows[0][table.header.index("Solved early")] == "1.00 ± 0.00"


def test_a_column_that_never_varies_gives_way_to_a_note_and_stays_in_the_data(section, forge):
    logs = [forge("il", "CC"), forge("gil", "CC", edit=scores("behaviour", "thoughts", [0, 0]))]
    table = section("step_counts", logs).table
    assert table.header == ["Guide", "Experiments", "Thoughts"]
    assert "Tool calls (0.0 ± 0.0)" in table.note and table.data[0]["tool_calls"] == 0


@pytest.mark.parametrize(
    ("decoding", "shown"),
    [
        ({"temperature": 0.0, "max_tokens": None}, "temperature=0"),
        ({"temperature": None}, "temperature=none sent, so the server's default"),
        ({}, "temperature=0 (asked for)"),
        ({"temperature": 0.0, "max_tokens": 2048}, "temperature=0; max_tokens=2048 (set by Inspect)"),
    ],
)
def test_decoding_is_what_reached_the_server(section, forge, decoding, shown):
    assert section("runs", forge("gil", "C", edit=sent(**decoding))).table.data[0]["decoding"] == shown


def test_errors_are_counted_with_their_cause(section, forge):
    (row,) = section("missing_episodes", forge("gil", "CEE.")).table.data
    assert (row["scored"], row["errored"], row["unfinished"]) == (1, 2, 1)
    assert row["errors"] == "2 × Outage('The server gave up; see server.log')"


def test_a_users_scorers_are_in_the_frame_and_the_report(section, forge):
    def edit(log):
        for sample, mark, mood in zip(log.samples, "CIC", ("calm", "calm", "rash"), strict=True):
            sample.scores |= {"mine": Score(value=mark), "style": Score(value={"length": 2, "mood": mood})}

    log = forge("gil", "CCC", edit=edit)
    assert episodes_frame(log).filter(like="score_").to_dict("list") == {
        "score_mine": [1, 0, 1],
        "score_style_length": [2, 2, 2],
        "score_style_mood": ["calm", "calm", "rash"],
    }
    (row,) = section("own_scorers", log).table.data
    keys = ["score_mine", "score_style_length", "score_style_mood = rash"]
    assert [row[key] for key in keys] == pytest.approx([2 / 3, 2, 1 / 3])
    assert section("own_scorers", forge("gil", "C")) is None


def test_a_tutors_tokens_stand_beside_the_learners(section, tutored_log):
    (row,) = section("tokens", tutored_log).table.data
    assert row["setup"].endswith("tutor=mockllm/tutor")
    assert (row["tutor_input_per_episode"], row["tutor_output_per_episode"]) == (15, 2)
    assert row["output_per_episode"] == 2 * 3  # two for the poll, and one for the experiment
