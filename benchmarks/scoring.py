"""CPU for the behaviour and diagnosis of a five-input core episode, from its stored form to its timeline."""

import time
from itertools import cycle
from statistics import fmean
from typing import Any

from inquiry_eval import Lab
from inquiry_eval.analysis.behaviour import behaviour_of
from inquiry_eval.analysis.diagnosis import diagnose
from inquiry_eval.analysis.explanations import timeline
from inquiry_eval.environment.record import Record
from tests.playing import cases, play_out


def _episodes(guide: str, learner: str) -> list[dict[str, Any]]:
    """The reference learners' Thoughts are short, so longer ones from the tuning data take their place."""
    thoughts = cycle(case["text"] for number in (1, 2) for case in cases(f"thoughts/tuning_{number}.jsonl"))
    lab, stored = Lab(guide, variables=5), []
    for problem in lab.problems:
        chat = lab.conversation(problem)
        play_out(chat, learner)
        stored.append(chat.episode.record.to_json())
        for step in stored[-1]["steps"]:
            if step["kind"] == "thought":
                step["text"] = next(thoughts)
    return stored


def _milliseconds(stored: dict[str, Any]) -> float:
    start = time.process_time()
    labels = behaviour_of(Record.from_json(stored)).labels
    record = Record.from_json(stored)
    timeline(record, diagnose(record), labels)
    return (time.process_time() - start) * 1000


def measure() -> dict[str, float]:
    figures = {}
    for guide, learner in (("gil", "novice"), ("gil", "systematic"), ("il", "novice")):
        first, *rest = _episodes(guide, learner)
        _milliseconds(first)  # pays for imports and the family's table
        figures[f"{guide}_{learner}_ms"] = fmean(map(_milliseconds, rest))
    return figures | {"slowest_style_ms": max(figures.values())}
