"""A report on nine guides and a long model id: its tables fit, and their files hold what the page shows."""

import re
import shutil
import subprocess

import pytest
from bs4 import BeautifulSoup
from inspect_ai.scorer import Score
from playwright.sync_api import sync_playwright

from inquiry_eval.guides.built_in import PAPER_GUIDES
from inquiry_eval.report.render.figures import FONT_SIZE, PANEL_WIDTH
from inquiry_eval.report.render.latex import as_latex
from inquiry_eval.report.render.tables import Table

pytestmark = pytest.mark.slow

MODEL = "openai-api/together/meta-llama/Meta-Llama-3.1-405B-Instruct-Turbo"
NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")

# What sticks out of the window or of its own cell, and the size in pixels of the smallest text in a figure.
MEASURE = """scale => ({
  cut: [...document.querySelectorAll("table, th, td, pre, img")].filter(one => one.checkVisibility() && (
    one.getBoundingClientRect().right > innerWidth || one.scrollWidth > one.clientWidth + 1
  )).map(one => one.closest("section").id),
  smallest: scale * Math.min(...[...document.images].map(one => one.clientWidth)),
  first: document.querySelector("figure:not(.legend)").getBoundingClientRect().top,
})"""


@pytest.fixture(scope="module")
def report(forge_in, inquiry, tmp_path_factory):
    def varied(by):
        def edit(log):
            for number, sample in enumerate(sample for sample in log.samples if sample.scores):
                values = sample.scores["behaviour"].value
                values |= dict.fromkeys(values, (number + by) % 7 + by / 10)
                sample.scores["a_scorer_of_the_users_with_a_long_name"] = Score(value=number * by)

        return edit

    folder = tmp_path_factory.mktemp("grid")
    forge = forge_in(folder)
    for number, guide in enumerate(PAPER_GUIDES):
        results = ("CICICCICE" * 2)[number : number + 6]
        forge(guide, results, model=MODEL, edit=varied(number))
        forge(guide, results[::-1], model=MODEL, schedule="10-3-3", edit=varied(number + 1))
        forge.ladder(guide, {1: "CC", 2: "CI"[number % 2] + "C", 16: "II"}, model=MODEL)
    forge("gil", "CCCIII", model=MODEL, shots=3)
    forge("gil", "CCCCCI", model="inquiry/ideal")
    forge("gil", "CCCIII", model=MODEL, naming="symbols", context=True)
    assert inquiry("report", folder / "logs", "--out", folder / "out").exit_code == 0
    return folder / "out"


def compiled(folder, tables, options):
    body = "\n\n".join(rf"\input{{{path}}}" for path in tables)
    preamble = rf"\documentclass[{options}]{{article}}\usepackage{{booktabs,longtable}}"
    (folder / "all.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "all.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("options", ["a4paper,10pt", "a4paper,11pt", "letterpaper,12pt"])
def test_every_table_compiles_and_fits_a_portrait_page(report, tmp_path, options):
    tables = [path.name for path in shutil.copytree(report / "tables", tmp_path / "tex").glob("*.tex")]
    assert len(tables) >= 22
    assert re.findall(r"Overfull.*", compiled(tmp_path / "tex", tables, options)) == []


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_any_character_compiles(tmp_path):
    rows = [["[" + chr(code), "*" + chr(code), "-1\n[-2, 3]"] for code in range(32, 400)]
    (tmp_path / "long.tex").write_text(as_latex(Table([], ["a", "b", "c"], {"[%]": rows}, 2), "Long"))
    assert "Overfull" not in compiled(tmp_path, ["long.tex"], "a4paper")


def test_csv_and_latex_hold_every_figure_on_the_page(report, read_csv):
    page = BeautifulSoup((report / "index.html").read_text(encoding="utf-8"), "html.parser")
    for section in page.select("section:not(#findings, #terms, #notes, #commands, #examples)"):
        cells = section.select("td:not(.words)")
        shown = {number.rstrip(",") for cell in cells for number in NUMBER.findall(cell.get_text(" "))}
        rows = read_csv(report / f"tables/{section['id']}.csv")
        values = {abs(value) for row in rows for value in row.values() if isinstance(value, float)}
        held = {f"{value * unit:,.{places}f}" for value in values for unit in (1, 100) for places in range(4)}
        assert shown - held == set(), section["id"]
        latex = (report / f"tables/{section['id']}.tex").read_text()
        assert shown <= {number.rstrip(",") for number in NUMBER.findall(latex)}, section["id"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_nothing_is_cut_off_or_too_small_on_a_desktop_a_tablet_a_phone_or_a4(report):
    quiet = [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page()
        page.goto((report / "index.html").as_uri(), timeout=120_000)
        assert not page.evaluate("[...document.querySelectorAll('table')].some(one => one.checkVisibility())")
        page.emulate_media(media="print")
        assert page.evaluate("[...document.querySelectorAll('table')].every(one => one.checkVisibility())")
        page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
        for media, width in (("print", 680), *(("screen", width) for width in (1280, 1001, 800, 390))):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 700})
            found = page.evaluate(MEASURE, FONT_SIZE / 72 / PANEL_WIDTH)
            assert found["cut"] == [] and found["smallest"] >= 10 and found["first"] < 400, (width, found)
        assert page.evaluate("getComputedStyle(document.querySelector('td'), '::before').content") != "none"
