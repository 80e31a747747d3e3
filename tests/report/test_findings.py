from dataclasses import replace

import pytest

from inquiry_eval.environment.record import Record
from inquiry_eval.inspect_ext.logs import STORE_KEY
from inquiry_eval.report.data.results import read_results
from inquiry_eval.report.sections.examples import failures_to_read
from inquiry_eval.report.sections.findings import findings, gap_notes
from inquiry_eval.report.stats.baselines import pair_up
from inquiry_eval.steps import Unusable


def pairing(logs, baselines=()):
    return pair_up(read_results(logs).conditions, baselines)


def pairs_in(logs):
    return [(one.comparison.first, one.comparison.second) for one in pairing(logs).contrasts]


def test_the_fair_control_is_the_first_baseline_of_every_guided_run(forge):
    guides = ("il", "il_matched", "aot", "aot_control", "gil", "gil_step", "mine")
    baselines = {}
    for first, second in pairs_in([forge(guide, "CI") for guide in guides]):
        baselines.setdefault(second.name.guide, []).append(first.name.guide)
    assert baselines == {
        **{guide: ["il"] for guide in ("aot", "il_matched")},
        **{guide: ["il_matched", "il"] for guide in ("aot_control", "gil", "gil_step")},
        "mine": ["il_matched", "gil"],
    }


def test_the_guesser_is_the_floor_of_a_run_with_verdicts(forge, section, stated):
    guided, guessed = forge("gil", "CCCI"), forge("gil", "CIII", model="inquiry/guesser")
    other = forge("gil", "CCII", model="inquiry/guesser", schedule="1,1,1,1")
    text = stated([guided, guessed, other])["lab/model"]
    assert "over the floor, which inquiry/guesser reaches from the verdicts alone, is +50.0 points" in text
    assert section("baselines", [guided, guessed]).table.data[0]["baseline"] == "inquiry/guesser"
    assert "run inquiry/guesser" in stated([guided, forge("il", "CIII")])["lab/model"]


def test_a_trial_is_not_the_best_guide_and_the_best_is_tested_against_all(forge, stated):
    logs = [
        forge("il", "I" * 10),
        forge("gil", "C" * 9 + "I"),
        forge("aot", "C" * 7 + "III"),
        forge("ao", "CC"),
    ]
    (text,) = stated(logs).values()
    assert "in 3 runs was gil" in text and "ahead of 1 of the other 2" in text and "equations: ao." in text


def test_each_model_has_its_best_guide_and_a_gain_that_claims_no_more_than_the_test(forge, stated):
    clear = [forge("il", "I" * 12), forge("gil", "C" * 9 + "III")]
    slight = [forge("il", "CIIIII", model="lab/other"), forge("gil", "CCIIII", model="lab/other")]
    found = stated(clear + slight)
    assert "was gil, which solved 75.0% [" in found["lab/model"]
    assert "gain over il is +75.0 points [+" in found["lab/model"]
    assert "which is significant (Holm p = 0.008)" in found["lab/model"]  # two tests, each side 1/512
    assert "+16.7 points [-" in found["lab/other"] and "which is not significant" in found["lab/other"]


def test_a_baseline_that_wins_is_said_to(forge, stated):
    (text,) = stated([forge("il", "CCCI"), forge("gil", "CIII")]).values()
    assert "was il, which solved 75.0%" in text and "of gil, which came nearest, is -50.0 points" in text


def test_a_tie_has_no_winner(forge, stated):
    (text,) = stated([forge("il", "CI"), forge("gil", "IC")]).values()
    assert "il and gil did equally well" in text and "best" not in text


def test_nothing_solved_has_no_winner(forge, stated):
    (text,) = stated([forge("il", "II"), forge("gil", "II")]).values()
    assert text.startswith("No equation was solved, in 4 episodes.") and "best" not in text


def test_a_gain_names_what_else_differs(forge, stated):
    def unverified(log):
        log.eval.metadata["inquiry"].update(verifier="none", observations={"3": 19})

    (text,) = stated([forge("il", "II", edit=unverified), forge("gil", "CC")]).values()
    assert "The two also differ in observations and verdicts." in text


def test_the_commonest_cause_of_failure_is_counted_and_explained(forge, stated):
    def edit(log):
        for sample, outcome in zip(log.samples, ["abandoned", "no_answer", "no_answer"], strict=True):
            reason = "cut_off" if outcome == "no_answer" else ""
            sample.scores["diagnosis"].metadata |= {"outcome": outcome, "reason": reason}
            sample.scores["exact_match"].metadata["decoding"] = {"max_tokens": 50}

    (text,) = stated(forge("gil", "III", edit=edit)).values()
    assert "commonest failure (2 of 3), the episode ended without" in text
    assert (
        "In 2 of the episodes with no answer, the replies were cut off" in text
        and "max_tokens, was 50" in text
    )


def test_errors_are_stated_and_are_not_wrong_answers(forge, stated):
    (text,) = stated(forge("gil", "CEEC")).values()
    assert "solved 100.0%" in text and "not counted as wrong: 2 errored episodes (cause: Outage(" in text
    (text,) = stated(forge("gil", "EE")).values()
    assert "Under gil: Left out" in text and "solved" not in text


def test_the_python_tool_is_measured_against_the_same_guide_without_it(forge, stated):
    logs = [forge("il", "II"), forge("gil", "CI"), forge("gil", "CC", python=True, python_calls=3)]
    pairs = [(first.name.variant, second.name.variant) for first, second in pairs_in(logs)]
    assert pairs == [("il", "gil"), ("gil", "gil (python=true; python_calls=3)")]
    assert "The Python tool's gain under gil is +50.0 points" in stated(logs)["lab/model"]


@pytest.mark.slow
def test_a_budget_that_is_spelled_out_pairs_with_the_same_default(run):
    def free(budget):
        return run("il_ver", limit=2, task_args={"variables": 3, "budget": budget})

    guided = run("gil", limit=2, task_args={"variables": 3})
    (contrast,) = pairing([free(13), guided]).contrasts
    assert (len(contrast.comparison.pairs), list(contrast.comparison.confounds)) == (
        2,
        ["number of verdicts", "knowledge of the form"],
    )
    assert "il_ver differs in budget (12 there, default here)" in gap_notes(pairing([free(12), guided]))[-1]


def test_of_two_baselines_that_come_to_the_same_the_one_typed_alike_is_used(forge):
    logs = [forge("il", "CI"), forge("il", "II", variables=[3, 4, 5]), forge("gil", "CC")]
    assert [baseline.name.setup for baseline, _ in pairs_in(logs)] == [""]
    assert [baseline.name.setup for baseline, _ in pairs_in(logs[1:])] == ["variables=3,4,5"]


def test_says_why_a_run_has_no_baseline(forge, stated):
    guided = forge("gil", "CC")
    assert "these logs hold no run of il_matched, il or il_ver on this model" in stated(guided)["lab/model"]
    (note,) = gap_notes(pairing([guided, forge("il", "CI", noise=0.1)]))
    assert note.endswith("the nearest run of il differs in noise (0.1 there, default here).")
    (note,) = gap_notes(pairing([guided, forge("il", "EE")]))
    assert "no equation is scored both in it and under il" in note


def test_says_why_a_chosen_baseline_matches_nothing(forge):
    (note,) = gap_notes(pairing([forge("gil", "CC"), forge("ao", "CI", shots=1)], ["ao"]))
    assert "the nearest run of ao differs in shots (1 there, 0 here)" in note


def test_the_lead_is_short_and_each_caution_stands_alone(forge):
    def edit(log):
        log.samples[0].scores["behaviour"].value["empty_advice"] = 1

    conditions = read_results([forge(guide, "CIE", edit=edit) for guide in ("il", "ao", "gil")]).conditions
    (found,) = findings(conditions, pair_up(conditions))
    assert len(found.lead.split()) < 70
    assert found.cautions == [
        f"Caution, {kind}: il, ao and gil." for kind in ("episodes missing", "empty advice")
    ]


def test_every_models_commonest_failure_has_an_episode_to_read(forge):
    def edit(log):
        log.samples[0].scores["diagnosis"].metadata["outcome"] = "abandoned"

    models = [f"lab/{number}" for number in range(5)]
    logs = [forge(guide, "I", model=model, edit=edit) for model in models for guide in ("il", "gil")]
    (kind,) = failures_to_read(read_results(logs).conditions)
    assert sorted(one.run.split(",")[0] for one in kind.examples) == models


@pytest.mark.parametrize(("length", "is_marked"), [(1999, False), (2000, True)])
def test_a_rejected_reply_that_the_log_cut_is_marked(forge, length, is_marked):
    def edit(log):
        store = log.samples[0].store
        record = Record.from_json(store[STORE_KEY])
        store[STORE_KEY] = replace(
            record, steps=(*record.steps, Unusable("no action", "x" * length))
        ).to_json()
        log.samples[0].scores["diagnosis"].metadata |= {"outcome": "no_answer", "candidates": None}

    (kind,) = failures_to_read(read_results(forge("gil", "I", edit=edit)).conditions)
    assert kind.examples[0].steps[-1]["detail"].endswith("[the rest is cut]") == is_marked
