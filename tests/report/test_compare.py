import re

import pytest
from scipy import stats

from inquiry_eval.report.data.results import read_results
from inquiry_eval.report.stats.caveats import caveats
from inquiry_eval.report.stats.comparison import Comparison
from inquiry_eval.report.stats.statistics import difference


def compared(first, second):
    return Comparison(*(read_results(one).conditions[0] for one in (first, second)))


def test_prints_the_difference_the_test_and_who_changed_sides(inquiry, forge, template):
    result = inquiry("compare", forge("il", "CIIIIC"), forge("gil", "ICCCIC"))
    samples = template.samples
    change = difference([-1, 1, 1, 1, 0, 0], [sample.metadata["structure"] for sample in samples])
    assert (result.exit_code, result.stderr) == (0, "")
    assert "guide: il -> gil" in result.stdout
    assert f"+33.3 points  [{100 * change.low:+.1f}, {100 * change.high:+.1f}]" in result.stdout
    assert f"3 gained, 1 lost, p = {stats.binomtest(3, 4).pvalue:.3f}" in result.stdout
    gained, lost = result.stdout.split("Gained by B")[1].split("Lost by B")
    assert [sample.target in gained for sample in samples] == [False, True, True, True, False, False]
    assert lost.split() == [samples[0].id, *samples[0].target.split()]


def test_epochs_are_not_new_equations(forge):
    once = compared(forge("il", "CIIIIC"), forge("gil", "ICCCIC"))
    thrice = compared(forge("il", *["CIIIIC"] * 3), forge("gil", *["ICCCIC"] * 3))
    assert (thrice.difference, thrice.p_value, len(thrice.pairs)) == (once.difference, once.p_value, 6)


def test_with_epochs_an_equation_changes_sides_by_its_share(inquiry, forge):
    output = inquiry("compare", forge("il", "CIC", "III"), forge("gil", "CII", "CIC")).stdout
    assert "1 gained, 0 lost" in output and "(1 -> 2 of 2 attempts)" in output


def test_more_epochs_on_one_side_give_it_no_advantage(forge):
    found = compared(forge("il", "III"), forge("gil", "III", "CII", "ICI", "IIC"))
    assert found.gained == []
    assert "leaves out 9 episodes" in found.left_out["epochs"]


@pytest.mark.slow
def test_warns_of_different_equations_budgets_and_verifiers(inquiry, run):
    result = inquiry("compare", run("il", limit=2), run("gil", limit=3))
    assert "0 are scored only in A and 1 only in B" in result.stderr
    assert "19/25/31 at 3/4/5 inputs in A, and 13/17/21" in result.stderr
    assert "verifier is none in A, and truth in B" in result.stderr
    assert "knowledge of the form: only B is told" in result.stderr
    assert "2 paired equations" in result.stdout


def test_an_unfinished_episode_is_not_a_loss(forge):
    found = compared(forge("il", "CCC"), forge("gil", "CC."))
    assert (found.lost, found.difference.value) == ([], 0)
    assert "1 unfinished episode" in caveats(found.second)["episodes missing"]


@pytest.mark.slow
def test_pairs_an_equation_with_its_renamed_form(run):
    logs = [run("ao", task_args={"equations": "science", "naming": one}) for one in ("symbols", "abstract")]
    found = compared(*logs)
    assert set(found.first.scored["equation"]).isdisjoint(found.second.scored["equation"])
    assert (len(found.pairs), found.left_out, found.confounds) == (3, {}, {})


def test_pairs_by_id_where_an_equation_repeats(forge):
    def twice(log):
        for sample in log.samples:
            sample.metadata["equation_key"] = "y = a*b"

    found = compared(forge("il", "CI", edit=twice), forge("gil", "IC", edit=twice))
    assert [pair.change for pair in found.pairs] == [-1, 1]


def test_equal_ids_do_not_pair_different_equations(inquiry, forge):
    def other_equations(log):
        for sample in log.samples:
            sample.metadata["equation_key"] += " + 1"

    result = inquiry("compare", forge("il", "CI"), forge("gil", "IC", edit=other_equations))
    assert result.exit_code == 1 and "No equation is scored in both" in result.stderr


def test_an_edited_prompt_shows_as_a_fingerprint(inquiry, forge):
    edited = forge("il", "CI", edit=lambda log: log.eval.metadata["inquiry"].update(fingerprint="edited"))
    assert "-> edited" in inquiry("compare", forge("il", "CI"), edited).stdout


def test_a_folder_may_hold_repeats_and_different_runs_are_ranked(inquiry, forge, tmp_path):
    forge("il", "CI", folder="a"), forge("il", "CC", folder="a")
    assert "75.0%" in inquiry("compare", tmp_path / "a", tmp_path / "a").stdout
    forge("il", "CC", folder="a", noise=0.1)
    result = inquiry("compare", tmp_path / "a", tmp_path / "a")
    assert re.search(r"1  noise=0.1 +100.0%.*\n  2  default +75.0%", result.stdout)


@pytest.mark.parametrize("name", ["[bold]x[/]", "a\x1b]0;title\x07b", "two\nlines"])
def test_a_name_stays_text_in_the_terminal(inquiry, forge, name):
    first = inquiry("compare", forge("il", "CI", model=name), forge("gil", "CI")).stdout.splitlines()[0]
    assert first.isprintable() and first.endswith(f"{name[-1]}, il, 0-shot")


@pytest.mark.slow
def test_warns_when_the_caps_on_verdicts_differ(inquiry, run):
    guided = run("gil", limit=1)
    free, capped = (run("il_ver", limit=1, task_args=cap) for cap in ({}, {"verdicts": 3}))
    warning = "caps on verdicts: 19/25/31 at 3/4/5 inputs in A, and 3/3/3 at 3/4/5 inputs in B"
    assert warning in inquiry("compare", free, guided).stderr
    assert "verdicts" not in inquiry("compare", capped, guided).stderr


def test_an_error_is_named_and_is_not_a_loss(inquiry, forge):
    result = inquiry("compare", forge("il", "CCC"), forge("gil", "CCE"))
    assert "B: Left out, and not counted as wrong: 1 errored episode (cause: Outage(" in result.stderr
    assert "0 gained, 0 lost" in result.stdout


def test_one_structure_is_one_piece_of_evidence(inquiry, forge):
    def two_structures(log):
        for number, sample in enumerate(log.samples):
            sample.metadata["structure"] = str(number % 2)

    logs = forge("il", "I" * 12, edit=two_structures), forge("gil", "C" * 12, edit=two_structures)
    assert "12 gained, 0 lost, p = 0.500" in inquiry("compare", *logs).stdout


def test_the_fair_control_differs_from_gil_in_nothing_else(run):
    assert compared(run("il_matched", limit=1), run("gil", limit=1)).confounds == {}


def test_a_log_that_does_not_say_whether_the_form_was_told_may_differ_in_it(forge):
    older = forge("il", "CI", edit=lambda log: log.eval.metadata["inquiry"].pop("told_the_form"))
    assert list(compared(older, forge("gil", "CI")).confounds) == ["perhaps knowledge of the form"]
