import re
import shutil
import subprocess
import sys
from base64 import b64decode

import pytest
from bs4 import BeautifulSoup
from matplotlib import style

from inquiry_eval.report import figures
from inquiry_eval.report.charts import Chart, Mark, legend
from inquiry_eval.report.tables import Table, as_csv, as_latex

LABEL = r'=1+1 <script>x</script> $\frac$ \input{y} 50% #_&^~ [é] "模型"'
THOUGHT = "<img src=x onerror=alert(1)> {{ 7*7 }}"


@pytest.fixture(scope="module")
def report(run, scripted, inquiry, real_log, tmp_path_factory):
    """Real runs: of a reference learner, and of a model with an awkward name that fails in several ways."""

    def reply(messages):
        request = messages[0].text
        if "E=<number>" in request:
            raise ValueError("<b>the server fell over</b>")
        if "D=<number>" in request:
            return "I would rather not."
        return f"Thought: {THOUGHT}\nAction: " + ("set(A=1, B=2)" if len(messages) == 1 else "finish(-A - 1)")

    folder = tmp_path_factory.mktemp("report")
    metadata = {"inquiry_study": {"model_label": LABEL}}
    run("il", scripted(reply), folder / "logs", fail_on_error=False, metadata=metadata)
    run("il", "inquiry/systematic", folder / "logs")
    result = inquiry("report", folder / "logs", real_log, "--out", folder / "out")
    assert result.exit_code == 0
    assert "12 episodes in 3 logs: 11 scored, 1 errored, 0 unfinished." in result.stdout
    return folder / "out"


def page_of(folder):
    return BeautifulSoup((folder / "index.html").read_text(encoding="utf-8"), "html.parser")


def sections_of(folder):
    return [one["id"] for one in page_of(folder).find_all("section")]


def test_every_table_and_figure_on_the_page_has_its_files(report):
    page = page_of(report)
    assert {"accuracy", "baselines", "accuracy_by_cycle", "reasoning", "failures"} <= set(sections_of(report))
    assert "accuracy_by_schedule" not in sections_of(report)
    expected = {"index.html", "tables/episodes.csv"}
    for section in page.select("section:not(#examples)"):
        name = section["id"]
        expected |= {f"tables/{name}.csv", f"tables/{name}.tex"}
        if section.img:
            expected |= {f"figures/{name}.pdf", f"figures/{name}.png"}
            picture = b64decode(section.img["src"].removeprefix("data:image/png;base64,"))
            assert picture.startswith(b"\x89PNG") and picture == (report / f"figures/{name}.png").read_bytes()
            assert (report / f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")
    assert {path.relative_to(report).as_posix() for path in report.rglob("*.*")} == expected


def test_the_page_needs_no_other_file(report):
    page = page_of(report)
    targets = [tag.get("src") or tag["href"] for tag in page.select("[src], [href]")]
    assert targets and all(target.startswith(("data:", "#")) for target in targets)
    assert not page.select("script, link, iframe") and "url(" not in page.style.text


def test_errors_come_first_and_each_kind_of_failure_can_be_read(report):
    page = page_of(report)
    assert "1 errored" in page.select_one(".status.incomplete").text
    assert sections_of(report)[0] == "missing_episodes"
    assert {"No answer", "Contradicts data", "Error"} <= {one.text for one in page.select("#examples h3")}
    assert "where it had observed {A: 1, B: 2, C: 0" in page.select_one("#examples").text


def test_names_and_model_text_stay_text_on_the_page(report):
    page = page_of(report)
    assert LABEL in [cell.text for cell in page.select("#accuracy th")]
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
    assert as_csv(["h"], [[text, -0.5, float("nan")]]) == f'"h"\n"\'{text}",-0.5,""\n'


def test_latex_has_no_command_of_the_users(report):
    source = (report / "tables/accuracy.tex").read_text(encoding="ascii")
    assert r"\$\textbackslash{}frac\$ \textbackslash{}input\{y\} 50\% \#\_\&" in source
    assert r"{[}\'{e}{]}" in source and "U+6A21" in source


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_table_compiles(report, tmp_path):
    every_character = [["[" + chr(code), "*" + chr(code), "-1\n[-2, 3]"] for code in range(32, 400)]
    (tmp_path / "long.tex").write_text(as_latex(Table([], ["a", "b", "c"], every_character, 2), "Long"))
    tables = [shutil.copy(path, tmp_path) and path.name for path in report.glob("tables/*.tex")]
    body = "\n\n".join(rf"\input{{{name}}}" for name in ["long.tex", *tables])
    preamble = r"\documentclass{article}\usepackage{booktabs,longtable}"
    (tmp_path / "all.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]


def test_a_full_grid_is_cut_into_pages_on_which_all_text_fits():
    guides, series = [f"gil_reasoning{number}" for number in range(9)], ["_a", "$b$", "c"]
    panels = [f"vllm/meta-llama/Llama-3.3-70B-Instruct\n{number} examples" for number in range(21)]
    marks = [Mark(panel, guide, one, 50, 40, 60) for panel in panels for guide in guides for one in series]
    with style.context(["default", figures._STYLE]):
        pages = figures.pages_of(Chart("dots", marks, "Accuracy", series, guides))
        assert sum(len(page.axes) for page in pages) == 21
        assert all(page.get_figwidth() <= 7.001 and page.get_figheight() <= 9.5 for page in pages)
        assert [text.get_text().strip() for text in pages[0].legends[0].texts] == series
        drawn, sheet = pages[0].get_tightbbox(), pages[0].bbox_inches
    assert sheet.contains(drawn.x0, drawn.y0) and sheet.contains(drawn.x1, drawn.y1)


@pytest.mark.parametrize(("kind", "count"), [("dots", 9), ("lines", 9), ("bars", 7)])
def test_series_differ_without_colour(kind, count):
    handles, _ = legend(Chart(kind, [], "", [str(number) for number in range(count)]))
    assert len({one.get_hatch() if kind == "bars" else one.get_marker() for one in handles}) == count


def test_a_new_report_replaces_the_old_one_and_nothing_else(report, inquiry, forge, tmp_path):
    out = shutil.copytree(report, tmp_path / "out")
    (out / "tables/mine.csv").write_text("keep")
    assert inquiry("report", forge("gil", ".."), "--out", out).exit_code == 0
    assert sections_of(out) == ["missing_episodes", "runs"]
    assert not list(out.glob("figures/*")) and (out / "tables/mine.csv").read_text() == "keep"


def test_someone_elses_page_is_not_overwritten(inquiry, real_log, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    result = inquiry("report", real_log, "--out", tmp_path)
    assert result.exit_code == 1 and "not part of an earlier report" in result.stderr
    assert (tmp_path / "index.html").read_text() == "mine"


def test_a_folder_that_cannot_be_made_is_named(inquiry, forge, tmp_path):
    (tmp_path / "file").write_text("")
    result = inquiry("report", forge("gil", "."), "--out", tmp_path / "file/out")
    assert result.exit_code == 1 and "Cannot write the report" in result.stderr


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
