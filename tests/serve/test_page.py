"""The page in Chromium, and the command in a process of its own."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from classroom import Person, room_in, running
from playwright.sync_api import expect, sync_playwright

from inquiry_eval.report.data.results import read_results
from inquiry_eval.serve.door import Door

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)>"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@contextmanager
def page_at(browser, url, width):
    """A page that must raise no error, fetch nothing from elsewhere, and fit its width."""
    with browser.new_context(viewport={"width": width, "height": 800}) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(url)
        yield page
        assert not faults and not page.locator("img").count()
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def enter(page, *texts):
    """Types into the focused field and the next ones, and presses Enter."""
    for place, text in enumerate(texts):
        if place:
            page.keyboard.press("Tab")
        page.keyboard.type(text)
    page.keyboard.press("Enter")


def shot(page, name):
    if folder := os.environ.get("INQUIRY_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)


def test_a_guided_episode_by_keyboard_on_a_phone(browser, tmp_path):
    room = room_in(tmp_path, "gil", episodes=1, schedule="1")
    with running(room, Door(code="sesame1")) as url, page_at(browser, url, 390) as page:
        expect(page.get_by_label("Choose a pseudonym")).to_be_focused()
        shot(page, "join")
        enter(page, MARKUP, "sesame1")
        expect(page.get_by_label("A", exact=True)).to_be_focused()
        enter(page, "2", "3", "five")
        expect(page.get_by_role("alert")).to_contain_text("C")
        shot(page, "slip")
        page.keyboard.press("Control+A")
        enter(page, "5")
        expect(page.get_by_label("Your thought")).to_be_focused()
        expect(page.locator("#request")).to_contain_text("Say only what the inputs and D are.")
        enter(page, MARKUP)
        expect(page.get_by_label("Your formula for D")).to_be_focused()
        (player,) = room.players.values()
        truth = player.problems[0].equation.text
        page.keyboard.type(truth[4:].lower())
        expect(page.locator("#reading")).to_have_text(f"Read as: {truth}")
        shot(page, "phone")
        page.keyboard.press("Control+Enter")
        expect(page.locator("#news")).to_contain_text("Verdict: yes")
        enter(page, " ", "")
        expect(page.locator("#tally")).to_contain_text("You found 1 of 1")
        expect(page.locator("#history")).to_contain_text(MARKUP)
        shot(page, "results")
    assert read_results(tmp_path).conditions[0].accuracy.value == 1


def test_double_clicks_reloads_and_two_tabs(browser, tmp_path):
    room = room_in(tmp_path, "il_ver", equations="science", context=True, count=2, calculator=True)
    with running(room) as url, page_at(browser, url, 1100) as page:
        page.get_by_label("Choose a pseudonym").fill("ada")
        page.get_by_role("button", name="Start").dblclick()
        fields, rows = page.locator("#inputs input"), page.locator("tbody tr")
        expect(fields.first).to_be_visible()
        for field in fields.all():
            field.fill("2")
        page.get_by_role("button", name="Run experiment").dblclick(delay=60)
        expect(rows).to_have_count(1)
        other = page.context.new_page()
        other.goto(url)
        expect(other.locator("tbody tr")).to_have_count(1)
        for count, value in enumerate(["3", "4.5", "7"], 2):
            fields.first.fill(value)
            fields.first.press("Enter")
            expect(rows).to_have_count(count)
        other.get_by_role("button", name="Run experiment").click()
        expect(other.get_by_role("alert")).to_contain_text("was behind")
        page.reload()
        expect(page.locator("#plot circle")).to_have_count(4)
        shot(page, "desktop")
        page.get_by_role("button", name="Give up").click()
        page.get_by_role("button", name="Next equation").click(delay=600)
        expect(page.locator("#place")).to_have_text("ada · equation 2 of 2")
        expect(rows).to_have_count(0)
    (player,) = room.players.values()
    assert [name for name, _ in player.calls] == ["set"] * 4 + ["give_up", "next_episode"]


RAMP = """
from inquiry_eval import Simulator, hookimpl

@hookimpl
def inquiry_equation_sets():
    inputs = {"mass": range(1, 11), "surface": ["ice", "dry wood"]}
    force = lambda mass, surface: mass * (2 if surface == "ice" else 5)
    return {"ramp": [Simulator(force, inputs=inputs, output="force", name="secret")]}
"""


def test_a_named_input_and_an_answer_of_several_lines(browser, tmp_path):
    (tmp_path / "ramp.py").write_text(RAMP)
    room = room_in(tmp_path, "ao", equations="ramp", plugin=str(tmp_path / "ramp.py"), naming="symbols")
    with running(room) as url, page_at(browser, url, 390) as page:
        expect(page.get_by_label("Choose a pseudonym")).to_be_focused()
        enter(page, "ada")
        page.get_by_label("mass 1 to 10").fill("2.5")
        page.get_by_role("button", name="Run experiment").click()
        expect(page.get_by_role("alert")).to_contain_text("a whole number from 1 to 10")
        page.get_by_label("mass 1 to 10").fill("3")
        for surface, force in [("ice", "6"), ("dry wood", "15")]:
            page.locator("#inputs select").select_option(surface)
            page.get_by_role("button", name="Run experiment").click()
            expect(page.locator("tbody tr").last.locator("td")).to_contain_text(["3", surface, force])
        page.get_by_label("Plot force against").first.select_option("surface")
        expect(page.locator("#plot circle")).to_have_count(2)
        page.get_by_label("Your formula").fill('2*mass if surface == "ice"\n5*mass otherwise')
        expect(page.locator("#reading")).to_contain_text('force = 2*mass, if surface == "ice"')
        assert "secret" not in page.content()
        shot(page, "named")
        page.get_by_role("button", name="Give final answer").click()
        expect(page.locator("#tally")).to_contain_text("You found 1 of 1")
    assert read_results(tmp_path).conditions[0].accuracy.value == 1


def test_a_world_of_regimes(browser, tmp_path):
    room = room_in(tmp_path, "il", equations="regimes", levels=3, count=1)
    with running(room) as url, page_at(browser, url, 1100) as page:
        expect(page.get_by_label("Choose a pseudonym")).to_be_focused()
        enter(page, "ada")
        expect(page.locator("tbody tr")).to_have_count(4)  # one free observation from each regime
        expect(page.locator("#request")).to_contain_text("Observations left: 22.")
        enter(page, "50", "7", "100")
        expect(page.locator("#request")).to_contain_text("Observations left: 21.")
        page.get_by_label("Your formula").fill(room.lab.problems[0].equation.text)
        expect(page.locator("#reading")).to_contain_text("otherwise")
        shot(page, "regimes")
        page.get_by_role("button", name="Give final answer").click()
        expect(page.locator("#tally")).to_contain_text("You found 1 of 1")
    assert read_results(tmp_path).conditions[0].accuracy.value == 1


@contextmanager
def command(folder):
    arguments = ["serve", "il", "-Tvariables=3", "--episodes=2", "--port=0", f"--log-dir={folder}"]
    server = subprocess.Popen([sys.executable, "-m", "inquiry_eval.cli", *arguments], stdout=subprocess.PIPE)
    try:
        yield server, re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline().decode())[0]
    finally:
        server.kill()
        server.wait()


def test_a_killed_server_loses_nothing(tmp_path):
    with command(tmp_path) as (server, url):
        ada = Person(url)
        ada.step("finish", equation="A")
        ada.step("next_episode")
        before = ada.step("set", A="1", B="2", C="3").json()
        while not list(tmp_path.glob("*.eval")):
            time.sleep(0.2)
    assert read_results(tmp_path).conditions[0].counts["scored"] == 1
    with command(tmp_path) as (server, ada.client.base_url):
        assert ada.reload() == before
        ada.step("finish", equation="B")
        server.send_signal(signal.SIGINT)
        assert server.wait() == 0
    assert read_results(tmp_path).conditions[0].counts["scored"] == 2
