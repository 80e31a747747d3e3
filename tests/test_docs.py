"""The manual's examples run as they are written, and its links lead somewhere."""

import re
import shlex
from dataclasses import replace

import pytest
from inspect_ai.log import read_eval_log
from installing import command
from playing import ROOT

from inquiry_eval import read_profiles
from inquiry_eval.inspect_ext.logs import PROFILE_KEY
from inquiry_eval.inspect_ext.servers.caller import was_cut_off
from inquiry_eval.lab.settings import NAMES
from inquiry_eval.profile.probe import Probe, ProbeRecord
from inquiry_eval.report.data.results import read_results
from inquiry_eval.report.text import estimate_in_words, interval, percent

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RESULTS = ROOT / "logs" / "results"
BLOCK = re.compile(r"(?:`(?P<file>\w+\.\w+)`:\n\n)?```(?P<language>\w+)\n(?P<text>.*?)```", re.DOTALL)


def text_of(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


RUNNABLE = [
    "arguments",
    "episodes",
    "equation-sets",
    "grading",
    "guidance",
    "guides",
    "profile",
    "python",
    "regimes",
    "training",
    "tutors",
    "worlds",
]


@pytest.mark.slow
@pytest.mark.parametrize("page", [f"{name}.md" for name in RUNNABLE])
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.setenv("INSPECT_EVAL_LIMIT", "2")
    runs = []
    for block in BLOCK.finditer(text_of(page)):
        if block["file"]:
            (tmp_path / block["file"]).write_text(block["text"], encoding="utf-8")
        elif block["language"] == "python":
            runs.append(["python", "-c", block["text"]])
        elif block["language"] == "sh":
            runs += map(shlex.split, block["text"].splitlines())
    assert runs
    for run in runs:
        result = command(*run, cwd=tmp_path)
        assert result.returncode == 0, (run, result.stderr)
    for log in tmp_path.rglob("*.eval"):
        assert read_eval_log(log, header_only=True).status == "success"


def test_the_study_file_can_be_planned(tmp_path):
    (block,) = (block for block in BLOCK.finditer(text_of("studies.md")) if block["file"])
    (tmp_path / block["file"]).write_text(block["text"], encoding="utf-8")
    result = command("inquiry", "study", "plan", block["file"], cwd=tmp_path)
    assert result.returncode == 0 and "18 cells" in result.stdout, result


def test_every_argument_is_described():
    assert [name for name in NAMES if f"| `{name}` |" not in text_of("arguments.md")] == []


def test_the_first_result_is_what_its_logs_say():
    runs = read_results(sorted((ROOT / "logs").glob("smollm*.eval"))).conditions
    assert len(runs) == 4
    for run in runs:
        by_level = run.equations.groupby("level")["correct"]
        counts = [f"{solved.sum():.0f} of {len(solved)}" for _, solved in by_level]
        cells = [run.name.model.removeprefix("vllm/"), f"`{run.identity.guide}`", *counts]
        assert f"| {' | '.join(cells)} | {estimate_in_words(run.horizon)} |" in text_of("ladder.md")


def test_the_small_profiles_are_what_their_logs_say():
    figures = read_profiles(RESULTS / "profiles").figures.query("difficulty == 'all'")
    assert set(figures["items"]) == {24}
    for model, skills in figures.groupby("model"):
        cells = [f"{one.score:.2f} [{one.low:.2f}, {one.high:.2f}]" for one in skills.itertuples()]
        assert f"| `{model}` | {' | '.join(cells)} |" in text_of("results.md")


@pytest.mark.parametrize("path", sorted((RESULTS / "profiles").glob("*.eval")), ids=lambda path: path.stem)
def test_the_replies_in_a_stored_profile_still_give_its_answers(path):
    for sample in read_eval_log(path, resolve_attachments=True).samples:
        stored = ProbeRecord.from_json(sample.store[PROFILE_KEY])
        probe = Probe(stored.item, "text")
        assert probe.messages[0].content == sample.messages[0].text
        for call in (event for event in sample.events if event.event == "model"):
            assert not probe.record.end, sample.id
            probe.reply(call.output.completion, cut_off=was_cut_off(call))
        assert replace(probe.record, decoding=stored.decoding) == stored, sample.id


def test_the_result_on_names_is_what_its_logs_say():
    runs = read_results(RESULTS / "priors").conditions
    assert len(runs) == 2
    for run in runs:
        solved, refuted = run.scored["correct"].sum(), run.scored["contradicts_data"].sum()
        accuracy = f"{percent(run.accuracy.value)}% {interval(run.accuracy)}"
        assert f"| {solved:.0f} of {len(run.scored)} | {accuracy} | {refuted:.0f} |" in text_of("results.md")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
