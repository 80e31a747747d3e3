"""Where limits or missing episodes decide a figure, `summary`, `compare` and the report each say so."""

import pytest
from playing import DATA

from inquiry_eval.report.data.results import read_results
from inquiry_eval.report.sections.findings import findings
from inquiry_eval.report.stats.baselines import pair_up


@pytest.fixture
def everywhere(inquiry):
    """What each of the three says of a log."""

    def said(log):
        conditions = read_results(log).conditions
        (found,) = findings(conditions, pair_up(conditions))
        return inquiry("summary", log).output, inquiry("compare", log, log).output, " ".join(found.paragraphs)

    return said


def overflowing(log):
    for sample in log.samples:
        if (graded := sample.scores["exact_match"]).value == "I":
            graded.metadata |= {"outcome": "missing", "end": "context"}


def test_a_horizon_that_the_context_decides(forge, everywhere, section):
    log = forge.ladder("gil", {2: "CCCC", 4: "CCCC", 8: "IIII"}, is_adaptive=True, edit=overflowing)
    for text in everywhere(log):
        assert "4 of 12 episodes failed at a limit (context: 4)" in text and "a horizon above 8.00" in text
    horizons = section("horizons", log)
    assert "‡" in horizons.table.rows[0][1] and "(‡)" in horizons.caption
    assert "met limits" in horizons.figure()[0].axes[1].texts[0].get_text()


def test_an_accuracy_that_the_context_decides(forge, everywhere, section):
    log = forge("gil", "CCCI", edit=overflowing)
    assert all("Had those been solved, it would be 100.0%" in text for text in everywhere(log))
    assert section("limited_episodes", log).table.data[0]["limits"] == "context: 1"


def test_episodes_with_no_score_leave_a_range_open(forge, everywhere, section):
    log = forge("gil", "CIE.", "CIC.")
    assert all("would be 37.5%; if right, 75.0%" in text for text in everywhere(log))
    assert section("missing_episodes", log).table.data[0]["if_all_right"] == "75.0%"


def test_a_tutor_that_returned_nothing(forge, everywhere):
    log = forge("gil", "CI", edit=lambda log: log.samples[0].scores["behaviour"].value.update(empty_advice=3))
    assert all("A tutor returned nothing 3 times" in text for text in everywhere(log))


def test_a_curve_that_does_not_fit(forge, everywhere):
    log = forge.ladder("gil", {1: "I" * 8, 2: "C" * 8, 4: "C" * 8, 8: "C" * 8, 16: "I" * 8})
    assert all("The curve does not fit" in text for text in everywhere(log))


def test_a_plain_run_has_no_caveat_and_few_figures(inquiry):
    title, *lines = inquiry("summary", DATA / "stored/format_1/every_step.eval").output.splitlines()
    assert title.endswith("1 of 1 episodes scored") and lines[0].split()[0] == "accuracy" and len(lines) < 12
    assert not any("nan" in line or "Caution" in line for line in lines)
