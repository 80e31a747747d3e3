import os

import pytest
from hypothesis import settings
from rich.traceback import Traceback

# Under "none", Inspect still lays out its results panel, which is most of the time of a short eval.
os.environ["INSPECT_DISPLAY"] = "log"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def plain_tracebacks(monkeypatch):
    """Inspect draws each error's traceback in colour too, which costs several times as much as an episode."""
    monkeypatch.setattr(Traceback, "__rich_console__", lambda *arguments: ["Traceback"])
