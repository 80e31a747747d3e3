"""Logs and studies of every released format open, score and report. Never edit or remake these files."""

import re
from typing import get_args

import inspect_ai
import pytest
from click.testing import CliRunner
from inspect_ai.log import read_eval_log
from playing import DATA, ROOT

from inquiry_eval import InquiryError, episode_record, episodes_frame, read_profiles, steps_frame
from inquiry_eval.cli import main
from inquiry_eval.environment.record import FORMAT, Record
from inquiry_eval.inspect_ext.profile.scorer import skill
from inquiry_eval.inspect_ext.scoring.scorers import all_scorers
from inquiry_eval.steps import Step

STORED = DATA / "stored"
PROFILE = STORED / "format_3" / "profile.eval"
RESULTS = ROOT / "logs" / "results"
LOGS = [
    *(path for path in sorted(STORED.rglob("*.eval")) if path != PROFILE),
    *sorted((ROOT / "logs").glob("smollm*.eval")),
    *sorted((ROOT / "logs").glob("model-played-*.eval")),
    *sorted((RESULTS / "priors").glob("*.eval")),
]
PROFILES = [PROFILE, *sorted((RESULTS / "profiles").glob("*.eval"))]


def each_of(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name[-30:])


def test_the_current_format_has_a_log_with_every_kind_of_step():
    (sample,) = read_eval_log(STORED / f"format_{FORMAT}" / "every_step.eval").samples
    assert sample.store["inquiry"]["format"] == FORMAT
    assert {type(step) for step in episode_record(sample).steps} == set(get_args(Step))
    assert episode_record(sample).to_json() == sample.store["inquiry"]


def test_a_later_format_says_what_to_do():
    with pytest.raises(InquiryError, match="Upgrade"):
        Record.from_json({"format": FORMAT + 1})


def mended_keys(record):
    """The keys whose meaning, for this record, has been mended since the stored logs were scored."""
    keys = set()
    if len(record.equation.inputs) == 1:  # one change at a time is no choice
        keys |= {"strategic", "random", "controlled"}
    elif any(low > 0 for low, _ in record.equation.ranges.values()):  # the first experiment is not judged
        keys |= {"strategic", "random", "controlled", "repeated_point"}
    if not record.observations and record.outcome == "incorrect":  # that is `guessed`
        keys |= {"underdetermined", "fits_data", "outcome"}
    return keys


# The shares that moved in each log when the rules for Thoughts were mended.
THOUGHT_KEYS = {
    "smollm3-gil.eval": {"claims_true", "quantitative", "qualitative"},
    "smollm3-il.eval": {"claims_true", "verification", "calculation", "qualitative", "cause_effect"},
}


@each_of(LOGS)
def test_it_scores_again_as_it_did(path):
    log = read_eval_log(path)
    again = inspect_ai.score(log, all_scorers(), model="inquiry/ideal", action="overwrite")
    assert log.samples
    for before, after in zip(log.samples, again.samples, strict=True):
        mended = mended_keys(episode_record(before)) | THOUGHT_KEYS.get(path.name, set())
        for name, score in before.scores.items():
            then, now = score.value, after.scores[name].value
            if name == "overview":  # its other keys were rounded copies
                then = {"outcome": then["outcome"]}
            if isinstance(now, dict):  # later releases add keys
                then = {key: value for key, value in then.items() if key not in mended}
                now = {key: now[key] for key in then}
            assert now == pytest.approx(then, nan_ok=True)


@each_of([*LOGS, *PROFILES])
def test_it_holds_no_path_of_the_machine_that_made_it(path):
    assert not re.findall(
        r"(?:file:|[\"' ])/+(?:home|root|tmp|Users|work)/", read_eval_log(path).model_dump_json()
    )


@each_of(PROFILES)
def test_a_profile_scores_again_as_it_did(path):
    log = read_eval_log(path)
    again = inspect_ai.score(log, skill(), model="inquiry/ideal", action="overwrite")
    assert len(log.samples) == (8 if path == PROFILE else 96)
    assert set(read_profiles(path).figures["skill"]) >= {"explore", "stop"}
    assert [one.scores["skill"].value for one in again.samples] == [
        one.scores["skill"].value for one in log.samples
    ]


def test_they_report_whole(tmp_path):
    samples = [sample for path in LOGS for sample in read_eval_log(path).samples]
    assert list(episodes_frame(LOGS)["status"]) == ["scored"] * len(samples)
    assert len(steps_frame(LOGS)) == sum(
        len(one.steps) + len(one.debrief) for one in map(episode_record, samples)
    )
    result = CliRunner().invoke(main, ["report", *map(str, LOGS), "--out", str(tmp_path)])
    assert result.exit_code == 0, result.output
    assert "SmolLM2-360M" in (tmp_path / "index.html").read_text(encoding="utf-8")
