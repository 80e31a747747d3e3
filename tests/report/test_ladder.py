from math import inf, isnan

import pytest
from inspect_ai.log import read_eval_log

from inquiry_eval import episodes_frame
from inquiry_eval.analysis.horizon import fit_horizon, horizon_ratio
from inquiry_eval.report.data.results import read_results
from inquiry_eval.report.render.figures import pages_of
from inquiry_eval.report.text import estimate_in_words, horizon_in_words

WEAK = {1: "CCCCII", 2: "CIIIII", 3: "IIIIII"}
BETTER = {1: "CCCCCC", 2: "CCCCII", 3: "CCIIII"}
HOPELESS = {1: "IIIIII", 2: "IIIIII", 3: "IIIIII"}


def fitted(by_level):
    return fit_horizon((level, letter == "C") for level, letters in by_level.items() for letter in letters)


def test_each_run_has_its_horizon_and_its_ratio_to_its_baseline(section, forge):
    logs = [forge.ladder("il", WEAK), forge.ladder("gil", BETTER)]
    rows = section("horizons", logs).table.data
    for row, horizon in zip(rows, map(fitted, (WEAK, BETTER)), strict=True):
        assert (row["horizon"], row["low"], row["high"]) == (horizon.value, horizon.low, horizon.high)
    (row,) = section("horizon_ratios", logs).table.data
    assert row["baseline"] == "il" and row["ratio"] == horizon_ratio(fitted(BETTER), fitted(WEAK)).value > 1


def test_a_repeated_equation_counts_once(forge):
    def repeated(log):
        for number, sample in enumerate(log.samples[:12]):
            sample.metadata["equation_key"] = str(number % 3)

    (run,) = read_results(forge.ladder("gil", {1: "CCI" * 4, 2: "CII"}, edit=repeated)).conditions
    assert run.horizon == fitted({1: "CCI", 2: "CII"})
    assert (run.accuracy.value, len(run.attempts)) == (0.5, 6)


def test_the_best_of_many_adaptive_runs_is_corrected_for_the_choice(forge, section):
    usual = {1: "CCCCCC", 2: "CCCCII", 4: "CIIIII", 8: "IIIIII"}
    lucky = {1: "CCCCCC", 2: "CCCCCC", 4: "CCCCII", 8: "CIIIII"}
    logs = [forge.ladder("il", usual, is_adaptive=True), forge.ladder("gil", lucky, is_adaptive=True)]
    (alone,) = section("horizon_ratios", logs).table.data
    logs += [
        forge.ladder(guide, usual, is_adaptive=True) for guide in ("ao", "aot", "gil_step", "gil_strategy")
    ]
    (among,) = (row for row in section("horizon_ratios", logs).table.data if row["guide"] == "gil")
    assert among["p_holm"] == pytest.approx(5 * alone["p_holm"])
    assert (alone["significant"], among["significant"]) == (1, 0)


def test_an_error_does_not_lower_the_horizon(section, forge):
    (row,) = section("horizons", forge.ladder("gil", {1: "CCEE", 2: "CIIE"})).table.data
    assert (row["horizon"], row["not_scored"]) == (fitted({1: "CC", 2: "CII"}).value, 3)


def test_a_clean_sweep_is_only_a_bound(section, forge):
    table = section("horizons", [forge.ladder("il", HOPELESS), forge.ladder("gil", {1: "C" * 9})]).table
    assert [row[1].split()[0] for row in table.rows] == ["below", "above"]
    assert all(isnan(row["horizon"]) for row in table.data)
    assert (table.data[0]["low"], table.data[1]["high"]) == (0, inf)


def test_accuracy_observations_and_tokens_go_by_level(section, forge):
    log = forge.ladder("gil", {1: "CCI", 4: "CI"})
    frame = episodes_frame(log).eval("tokens = input_tokens + output_tokens").groupby("level")
    for name, column in (("accuracy", "correct"), ("observations", "experiments"), ("tokens", "tokens")):
        found = {row["level"]: row[name] for row in section(f"{name}_by_level", log).table.data}
        assert found == pytest.approx(frame[column].mean().to_dict())


def test_the_figure_has_a_curve_through_each_horizon_and_none_for_a_bound(section, forge):
    ((page, _),) = pages_of(
        section("horizons", [forge.ladder("il", HOPELESS), forge.ladder("gil", BETTER)]).charts
    )
    curves, intervals = page.axes
    assert curves.get_xscale() == intervals.get_xscale() == "log"
    shares = [points.get_offsets()[:, 1].round().tolist() for points in curves.collections]
    assert shares == [[0, 0, 0], [100, 67, 33]]
    (curve,) = curves.lines
    assert curve.get_ydata() == pytest.approx(100 * fitted(BETTER).curve(curve.get_xdata()))
    assert {"below 1.00", estimate_in_words(fitted(BETTER))} <= {text.get_text() for text in page.texts}


def test_of_many_horizons_the_findings_give_the_highest(forge, stated):
    logs = [forge.ladder(guide, WEAK, is_adaptive=True) for guide in ("il", "ao", "aot")]
    (text,) = stated([*logs, forge.ladder("gil", BETTER, is_adaptive=True)]).values()
    assert f"was gil, which has a horizon of {horizon_in_words(fitted(BETTER))}." in text
    assert text.count("ratio of horizons") == 1


def test_compare_gives_the_ratio_of_horizons_and_the_paired_test(inquiry, forge):
    output = inquiry("compare", forge.ladder("il", WEAK), forge.ladder("gil", BETTER)).stdout
    ratio = horizon_ratio(fitted(BETTER), fitted(WEAK))
    assert f"B / A  {ratio.value:.2f} [{ratio.low:.2f}, " in output and "7 gained, 0 lost" in output


def test_compare_warns_of_horizons_on_different_ladders(inquiry, forge):
    first, other = forge.ladder("il", WEAK), forge.ladder("il", BETTER, equations="ladder_functions")
    assert "ladder in A, and ladder_functions in B" in inquiry("compare", first, other).stderr
    assert "differ in ladder" not in inquiry("compare", first, forge.ladder("il", BETTER)).stderr


def test_adaptive_runs_are_compared_by_horizon_alone(inquiry, section, forge, stated):
    logs = [forge.ladder("il", WEAK, is_adaptive=True), forge.ladder("gil", BETTER, is_adaptive=True)]
    output = inquiry("compare", *logs).stdout
    assert "B / A" in output and "Likelihood-ratio test" in output and "paired" not in output
    assert section("accuracy", logs) is None and section("baselines", logs) is None
    (text,) = stated(logs).values()
    assert "Its gain over il as a ratio of horizons is" in text and "%" not in text


@pytest.mark.slow
def test_a_real_adaptive_run_has_the_horizon_of_its_log(run, section):
    log = run("horizon", limit=None, task_args={"guide": "il", "max_episodes": 8})
    (row,) = section("horizons", log).table.data
    found = {name: one.value for name, one in read_eval_log(log).results.scores[-1].metrics.items()}
    assert row["episodes"] == 8 and row["not_scored"] == 0
    assert (row["horizon"], row["low"], row["high"]) == tuple(
        found[name] for name in ("horizon", "horizon_low", "horizon_high")
    )
    assert section("own_scorers", log) is None
