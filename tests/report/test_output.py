import re
import shutil
import subprocess
import sys
from base64 import b64decode

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from playing import ROOT

from inquiry_eval.report.render.tables import as_csv
from inquiry_eval.report.text import without_paths

LABEL = r'=1+1 <script>x</script> $\frac$ \input{y} 50% #_&^~ [é] "模型"'
HEADING = f"{LABEL} · temperature=unset"  # the mock sends none
THOUGHT = "<img src=x onerror=alert(1)> {{ 7*7 }} " + "and so on, " * 60 + "to the end."
REFUSAL = "I would \x1b[31mrather\u202e not."

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def report(run, scripted, inquiry, real_log, tmp_path_factory):
    """Real runs: of a reference learner, and of a model with an awkward name that fails in several ways."""

    def reply(messages):
        request = messages[0].text
        if "E=<number>" in request:
            raise ValueError("<b>the server fell over</b>")
        if "D=<number>" in request:
            return REFUSAL
        return f"Thought: {THOUGHT}\nAction: " + ("set(A=1, B=2)" if len(messages) == 1 else "finish(-A - 1)")

    folder = tmp_path_factory.mktemp("report")
    metadata = {"inquiry_study": {"model_label": LABEL}}
    run("il", scripted(reply), folder / "logs", fail_on_error=False, metadata=metadata)
    run("il", "inquiry/systematic", folder / "logs")
    result = inquiry("report", folder / "logs", real_log, "--out", folder / "out", "--name", "gil=Guided")
    assert result.exit_code == 0
    assert "12 episodes in 3 logs: 11 scored, 1 errored, 0 unfinished." in result.stdout
    return folder / "out"


def page_of(folder):
    return BeautifulSoup((folder / "index.html").read_text(encoding="utf-8"), "html.parser")


def sections_of(folder):
    return [one["id"] for one in page_of(folder).select("section:not(#findings, #terms, #notes, #commands)")]


def test_every_table_and_figure_on_the_page_has_its_files(report):
    page = page_of(report)
    assert {"accuracy", "baselines", "accuracy_by_cycle", "reasoning", "failures"} <= set(sections_of(report))
    assert "accuracy_by_schedule" not in sections_of(report)
    expected = {"index.html", "tables/episodes.csv"}
    for section in page.select("section:not(#findings, #terms, #notes, #commands, #examples)"):
        name = section["id"]
        expected |= {f"tables/{name}.csv", f"tables/{name}.tex"}
        if section.img:
            expected |= {f"figures/{name}.pdf", f"figures/{name}.png"}
            picture = b64decode(section.img["src"].removeprefix("data:image/png;base64,"))
            assert picture.startswith(b"\x89PNG") and (
                report / f"figures/{name}.png"
            ).read_bytes().startswith(b"\x89PNG")
            assert (report / f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")
    assert {path.relative_to(report).as_posix() for path in report.rglob("*.*")} == expected
    links = {link["href"] for link in page.select("a:not([href^='#'])")}
    assert links == expected - {"index.html"}


def test_the_page_needs_no_other_file(report):
    page = page_of(report)
    assert {tag["src"][:5] for tag in page.select("[src]")} == {"data:"}
    assert all(page.find(id=link["href"][1:]) for link in page.select("a[href^='#']"))
    assert not page.select("script, link, iframe") and "url(" not in page.style.text


def test_errors_come_first_and_each_kind_of_failure_can_be_read(report):
    page = page_of(report)
    assert "1 errored" in page.select_one("#status.caution").text
    assert "Caution, episodes missing: il." in [one.text for one in page.select("#findings div > .caution")]
    assert {"No answer", "Contradicts data", "Error"} <= {one.text for one in page.select("#examples h3")}
    assert "where it had observed {A: 1, B: 2, C: 0" in page.select_one("#examples").text


def test_the_page_opens_with_the_models_folds_the_rest_and_defines_its_guides(report):
    page = page_of(report)
    assert [one["id"] for one in page.select("section:not(.fold)")] == ["models", "findings"]
    assert page.select("#models > div figcaption") and not page.select(
        "details[open], table:not(details table)"
    )
    assert page.select("#commands pre")[-1].text == "inquiry report again --name=gil=Guided"
    assert [one.text for one in page.select("#findings h3")] == [HEADING, "inquiry/systematic"]
    meanings = {term.text: term.find_next("dd").text for term in page.select("#terms dt")}
    assert meanings["Guided"].startswith("Guided inquiry") and meanings["il"] and meanings["Baseline"]


def test_a_failed_episode_shows_truth_answer_and_each_rejected_reply(report):
    episode = page_of(report).find("h3", string="No answer").find_next(class_="episode")
    labelled = {term.text: term.find_next("dd").text for term in episode.select("dt")}
    assert labelled["Truth"].startswith("E = ") and labelled["Answer"] == "None"
    rejected = [row for row in episode.select("tbody tr") if row.td.text == "Rejected reply"]
    assert len(rejected) > 1 and all("rather" in row.text for row in rejected)
    assert [row for row in rejected if "Went wrong here" in row.text] == rejected[:1]


def test_no_file_holds_a_path_or_a_control_character(report):
    for path in [report / "index.html", *report.glob("tables/*")]:
        text = path.read_text(encoding="utf-8-sig")
        assert str(report.parents[1]) not in text, path.name
        assert text.replace("\n", "").replace("\xa0", "").isprintable(), path.name


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cannot open '/home/ann/my.csv': gone", "cannot open 'my.csv': gone"),
        ("file:///tmp/x/a.eval", "a.eval"),
        (r"C:\Users\ann\laws.csv", "laws.csv"),
        ("hf//scratch/ann/checkpoint", "hf/checkpoint"),
        ("vllm/meta-llama/Llama-3.3", None),
        ("http://127.0.0.1:1/v1/chat", None),
        ("</b> and (A)/B", None),
    ],
)
def test_only_absolute_paths_are_cut(text, expected):
    assert without_paths(text) == (expected or text)


def test_names_and_model_text_stay_text_on_the_page(report):
    page = page_of(report)
    assert f"Accuracy: {HEADING}" in [cell.text for cell in page.select("#accuracy th")]
    assert THOUGHT in [cell.text for cell in page.select("#examples td")]
    assert "<b>the server fell over</b>" in page.select_one("#examples").text


def test_csv_has_numbers_as_numbers_and_no_formula(report, read_csv):
    awkward = read_csv(report / "tables/episodes.csv")[0]
    assert (awkward["model"], awkward["answer"], awkward["correct"]) == ("'" + LABEL, "'-A - 1", 0)
    assert read_csv(report / "tables/baselines.csv")[0]["low"] < 0
    for path in report.glob("tables/*.csv"):
        cells = [cell for row in read_csv(path) for cell in row.values() if isinstance(cell, str)]
        assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


@pytest.mark.parametrize("text", ["=A1", "+1", "-A*B", "@x", "\tx", " =1", "7-3-3"])
def test_text_that_a_spreadsheet_would_change_is_marked_as_text(text):
    written = as_csv(pd.DataFrame({"a": [text], "b": [-0.5], "c": [float("nan")]})).decode("utf-8-sig")
    assert written == f'"a","b","c"\n"\'{text.expandtabs(4)}",-0.5,""\n'


def test_latex_has_no_command_of_the_users(report):
    source = (report / "tables/accuracy.tex").read_text(encoding="ascii")
    assert r"\$\textbackslash{}frac\$ \textbackslash{}input\{y\} 50\% \#\_\&" in source
    assert r"{[}\'{e}{]}" in source and "U+6A21" in source


def test_a_new_report_replaces_the_old_one_and_nothing_else(report, inquiry, forge, tmp_path):
    out = shutil.copytree(report, tmp_path / "out")
    (out / "tables/mine.csv").write_text("keep")
    assert inquiry("report", forge("gil", ".."), "--out", out).exit_code == 0
    assert sections_of(out) == ["missing_episodes", "runs"]
    assert not list(out.glob("figures/*")) and (out / "tables/mine.csv").read_text() == "keep"


def test_each_profiles_caution_stands_under_the_whole_figure(inquiry, tmp_path):
    assert inquiry("report", ROOT / "logs" / "results" / "profiles", "--out", tmp_path).exit_code == 0
    cautioned = sorted(one.text.partition(":")[0] for one in page_of(tmp_path).select(".grid ~ .caution"))
    assert cautioned == ["Caution, vllm/SmolLM3-3B", "Caution, vllm/granite-3.3-2b-instruct"]


def test_someone_elses_page_is_not_overwritten(inquiry, real_log, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    result = inquiry("report", real_log, "--out", tmp_path)
    assert result.exit_code == 1 and "not part of an earlier report" in result.stderr
    assert (tmp_path / "index.html").read_text() == "mine"


def test_a_folder_that_cannot_be_made_is_named(inquiry, forge, tmp_path):
    (tmp_path / "file").write_text("")
    result = inquiry("report", forge("gil", "."), "--out", tmp_path / "file/out")
    assert result.exit_code == 1 and "Cannot write the report" in result.stderr


@pytest.mark.parametrize("choice", ["gil", "=Guided", "gil="])
def test_a_display_name_needs_both_halves(inquiry, real_log, tmp_path, choice):
    result = inquiry("report", real_log, "--out", tmp_path, "--name", choice)
    assert result.exit_code == 1 and "--name takes OLD=NEW" in result.stderr


@pytest.mark.parametrize(
    ("dropped", "absent"),
    [
        (["exact_match", "behaviour", "diagnosis"], {"exploration", "failures"}),
        (["behaviour"], {"exploration"}),
        (["diagnosis"], {"failures"}),
    ],
)
def test_sections_without_their_scorer_are_left_out(inquiry, forge, tmp_path, dropped, absent):
    def edit(log):
        for sample in log.samples:
            sample.scores = {name: score for name, score in sample.scores.items() if name not in dropped}

    result = inquiry("report", forge(edit=edit), "--out", tmp_path / "out")
    assert "`inspect score` can add" in result.stderr
    assert {"accuracy", "exploration", "failures", "examples"} - set(sections_of(tmp_path / "out")) == absent


def test_help_loads_nothing_heavy():
    code = "import sys, inquiry_eval.cli.report, inquiry_eval.cli.compare; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "click" in loaded and not re.search("pandas|matplotlib|inspect_ai|scipy", loaded)
