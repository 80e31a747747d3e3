from colorsys import rgb_to_hls

import pytest
from matplotlib import style
from matplotlib.colors import to_hex, to_rgb

from inquiry_eval.guides.built_in import GUIDES as BUILT_IN, PAPER_GUIDES
from inquiry_eval.report.render import figures
from inquiry_eval.report.render.charts import Chart, Mark, legend
from inquiry_eval.report.render.looks import cause_look, guide_look
from inquiry_eval.report.sections.section import plain_series
from inquiry_eval.report.stats.causes import FAILURES

GUIDES = {guide: guide_look(guide) for guide in PAPER_GUIDES}
CAUSES = {cause: cause_look(cause) for cause in ("solved", *FAILURES)}


def assert_fits(page):
    """No text leaves its own half of the page, since the web page shows each half alone."""
    page.draw_without_rendering()
    half = figures.PANEL_WIDTH * page.dpi
    for box in (
        one.get_window_extent() for one in [*page.texts, *page.legends] if one.get_window_extent().width
    ):
        assert box.x0 >= 0 and box.x0 // half == box.x1 // half and box.x1 <= page.bbox.x1
    assert page.get_figwidth() <= 7.001 and page.get_figheight() <= 9.5


@pytest.fixture(autouse=True)
def our_style():
    with style.context(["default", figures._STYLE]):
        yield


@pytest.mark.slow
def test_a_full_grid_is_cut_into_pages_on_which_all_text_fits():
    guides, series = [f"gil_reasoning{number}" for number in range(9)], ["_a", "$b$", "c"]
    panels = [f"vllm/meta-llama/Llama-3.3-70B-Instruct\n{number} examples" for number in range(21)]
    marks = [Mark(panel, guide, one, 50, 40, 60) for panel in panels for guide in guides for one in series]
    pages = figures.pages_of([Chart("dots", marks, "Accuracy", plain_series(series), dict.fromkeys(guides))])
    assert sum(len(page.axes) for page, _ in pages) == 21
    assert [text.get_text().strip() for text in pages[0][0].legends[0].texts] == series
    assert_fits(pages[0][0])


def test_a_panel_with_too_many_rows_goes_on_in_another():
    marks = [Mark("Many", f"a long name for the row {number}", "", number) for number in range(30)]
    ((page, tiles),) = figures.pages_of([Chart("dots", marks, "Accuracy", plain_series([""]))])
    assert [tile.title for tile in tiles] == ["Many", "Many\n(continued)"]
    assert sum(len(axes.collections[-1].get_offsets()) for axes in page.axes) == 30
    assert_fits(page)


@pytest.mark.parametrize("name", ["horizons", "tokens_by_level", "candidates"])
def test_long_names_and_large_figures_stay_on_the_sheet(section, forge, name):
    model = "openai-api/together/meta-llama/Meta-Llama-3.1-405B-Instruct-Turbo"
    log = forge.ladder("gil_reasoning", {16: "CCI", 64: "CII"}, model=model, python=True)
    ((page, _),) = figures.pages_of(section(name, log).charts)
    assert_fits(page)


@pytest.mark.parametrize(("kind", "series"), [("dots", GUIDES), ("lines", GUIDES), ("bars", CAUSES)])
def test_series_differ_with_colour_and_without(kind, series):
    handles = legend(Chart(kind, [], "", series)).values()
    shapes = {one.get_hatch() if kind == "bars" else one.get_marker() for one in handles}
    assert len(shapes) == len({look.colour for look in series.values()}) == len(series)


@pytest.mark.parametrize("guide", ["gil", "a_plugins_guide"])
def test_a_guides_colour_does_not_depend_on_the_figure_or_on_its_company(section, forge, guide):
    log, other = forge(guide), forge("ao")
    colours = set()
    for logs in ([log], [other, log]):
        (dots,), (lines,) = (
            figures.pages_of(section(name, logs).charts)[0][0].axes for name in ("accuracy", "candidates")
        )
        colours |= {to_hex(dots.collections[-1].get_facecolor()[-1]), to_hex(lines.lines[-1].get_color())}
    assert len(colours) == 1


def test_equal_series_do_not_hide_each_other():
    marks = [Mark("", cycle, guide, 50) for guide in GUIDES for cycle in (1, 2)]
    ((page, _),) = figures.pages_of([Chart("lines", marks, "Solved", GUIDES, place_label="Cycle")])
    starts = {line.get_xdata()[0] for line in page.axes[0].lines[-len(GUIDES) :]}
    assert len(starts) == len(GUIDES) and all(round(start) == 1 for start in starts)


def test_a_plugins_guide_never_has_the_hue_of_a_built_in_one():
    def hue(guide):
        return rgb_to_hls(*to_rgb(guide_look(guide).colour))[0]

    gaps = [abs(hue(f"mine{number}") - hue(guide)) for number in range(200) for guide in BUILT_IN]
    assert min(gaps) > 0.04
