"""The one progress display of a study. Without a terminal, it is a line for each cell."""

import time
from collections.abc import Mapping, Sequence
from datetime import timedelta

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Column, Table
from rich.text import Text

from inquiry_eval.study.attempts import Tally
from inquiry_eval.study.cells import Cell
from inquiry_eval.study.endings import Ending, read_progress

_MOST_ROWS = 12


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def plain(text: str, style: str = "") -> Text:
    """Someone else's text, with no markup and no terminal codes."""
    return Text("".join(letter if letter.isprintable() else " " for letter in text), style)


class Display:
    def __init__(self, console: Console, cells: Sequence[Cell], before: Mapping[str, Tally]) -> None:
        self._console = console
        self._pending = {cell.key: cell for cell in cells if not before[cell.key].is_complete}
        self._folders = {key: cell.folder for key, cell in self._pending.items()}
        self._episodes = {cell.key: cell.episodes for cell in cells}
        self._weights = {key: cell.calls_per_episode for key, cell in self._pending.items()}
        self._finished = {key: counts.finished for key, counts in before.items()}
        self._running: list[str] = []
        self._work_done = 0.0
        self._began = self._last_progress = time.monotonic()
        self._first_work: float | None = None
        self._live = Live(console=console, auto_refresh=False, transient=True)

    def __enter__(self) -> "Display":
        if self._console.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._live.stop()

    def say(self, message: str, style: str = "") -> None:
        self._console.print(plain(message, style), soft_wrap=True)

    def tick(self) -> None:
        found = {key: read_progress(self._folders[key]) for key in self._pending}
        self._running = [key for key, finished in found.items() if finished is not None]
        if self._running and self._first_work is None:
            self._first_work = time.monotonic()
        for key in self._running:
            self._advance(key, found[key] or 0)
        if self._console.is_terminal:
            self._live.update(self._picture(), refresh=True)

    def finish(self, ending: Ending) -> None:
        if ending.tally:
            self._advance(ending.key, ending.tally.finished)
        name = self._pending.pop(ending.key).name
        if ending.error:
            self.say(f"Failed: {name}", "red")
        elif not self._console.is_terminal:
            self.say(f"Finished: {name} ({self._status()})")

    def _advance(self, key: str, finished: int) -> None:
        if finished > self._finished[key]:
            self._work_done += (finished - self._finished[key]) * self._weights[key]
            self._finished[key], self._last_progress = finished, time.monotonic()

    def _status(self) -> str:
        cells = len(self._episodes)
        elapsed = _clock(time.monotonic() - self._began)
        return f"{cells - len(self._pending):,}/{cells:,} cells, {elapsed} elapsed, {self._time_left()}"

    def _time_left(self) -> str:
        """Episodes are weighed by their calls, since one guide takes five times as many as another."""
        if not self._work_done:
            return "time left unknown"
        left = sum((self._episodes[key] - self._finished[key]) * self._weights[key] for key in self._pending)
        spent = self._last_progress - (self._first_work or self._began)
        return f"about {_clock(spent * left / self._work_done)} left"

    def _picture(self) -> Group:
        names = Column(ratio=3, no_wrap=True, overflow="ellipsis")
        table = Table.grid(names, Column(ratio=2), Column(justify="right"), padding=(0, 1), expand=True)
        rows = [(self._pending[key].name, self._finished[key], self._episodes[key]) for key in self._running]
        total = ("All episodes", sum(self._finished.values()), sum(self._episodes.values()))
        for name, finished, episodes in (*rows[:_MOST_ROWS], total):
            table.add_row(plain(name), ProgressBar(episodes, finished), f"{finished:,}/{episodes:,}")
        return Group(table, Text(self._status(), "bold"))


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))
