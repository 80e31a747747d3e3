"""Where limits or missing episodes decide a figure, `summary`, `compare` and the report each say so."""

import pytest
from playing import DATA


@pytest.fixture
def everywhere(inquiry, stated):
    """What each of the three says of a log."""

    def said(log):
        return inquiry("summary", log).output, inquiry("compare", log, log).output, *stated(log).values()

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
    assert horizons.charts[1].marks[0].note.endswith("‡")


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
    assert title.endswith("1 of 1 episodes scored") and lines[0].split()[0] == "accuracy" and len(lines) < 6
    assert not any("nan" in line or "Caution" in line for line in lines)


def test_the_summary_says_what_each_figure_is(inquiry, forge, real_log):
    lines = inquiry("summary", real_log).output.splitlines()[1:]
    assert lines[0].split()[0] == "accuracy" and lines[-1].split()[:2] == ["main", "failure"]
    assert all(len(line.split()) > 5 for line in lines)
    ladder = inquiry("summary", forge.ladder("gil", {1: "CCI", 2: "CII"}, is_adaptive=True)).output
    assert "half of the time (95% interval 0 to" in ladder and "2 of 3 at level 1" in ladder
    assert "accuracy" not in ladder
