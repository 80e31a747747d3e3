"""How much the choice of experiments matters on `regimes` and on `core`, and the CPU time to grade."""

import gc
import time
from random import Random
from statistics import fmean, median
from typing import Any

from inquiry_eval import Lab
from inquiry_eval.datasets.built_in import SETS
from inquiry_eval.environment.record import Record
from inquiry_eval.regimes.drawing import TOP_LEVEL
from tests import regime_answers as forms
from tests.playing import play_out

EPISODES = {1: 200, 2: 200, 4: 200, 8: 60, 16: 30, 32: 20}
# The guides favour a small gap: `ideal` gets no verdict, and `passive` gets three.
_GUIDES = {"ideal": "il", "passive": "gil"}
_WORLDS_GRADED = 5


def _played(learner: str, **arguments: Any) -> list[Record]:
    lab = Lab(_GUIDES[learner], **arguments)
    chats = [lab.conversation(problem) for problem in lab.problems]
    for chat in chats:
        play_out(chat, learner)
    return [chat.episode.record for chat in chats]


def _gap(name: str, **arguments: Any) -> dict[str, float]:
    records = {learner: _played(learner, **arguments) for learner in _GUIDES}
    used = [len(record.experiments) for record in records["ideal"]]
    return {
        **{f"{one}_{name}": fmean(record.outcome == "correct" for record in records[one]) for one in records},
        f"median_used_{name}": median(used),
        f"most_used_{name}": max(used),
    }


def _grading() -> dict[str, float]:
    random, times = Random(0), dict[str, list[float]]()
    forms.WORLD.grade("A + sin(pi*A)")  # pays for imports
    gc.freeze()
    for world in SETS["regimes"].select([TOP_LEVEL], _WORLDS_GRADED, 0):
        answers = {
            "plain": [form(world, random) for form in (forms.nested, forms.listed, forms.chained)],
            "off_by_one": [forms.nested(world, random, moved=(TOP_LEVEL - 1, 1))],
            "disguised": [
                forms.summed(world, random),
                forms.nested(world, random, forms.AT_MOST, forms.SAME_LAW),
            ],
            "irrational": [forms.nested(world, random, ["sqrt({x}) <= sqrt({t})"], ["{law} + sin(pi*{x})"])],
        }
        for kind, texts in answers.items():
            for text in texts:
                start = time.process_time()
                grade = world.grade(text)
                times.setdefault(kind, []).append((time.process_time() - start) * 1000)
                if grade != ("incorrect" if kind == "off_by_one" else "correct"):
                    raise RuntimeError(f"An answer to {world.name} was graded {grade}: {text}")
    return {f"{kind}_slowest_ms": max(listed) for kind, listed in times.items()}


def measure() -> dict[str, float]:
    figures = _grading() | _gap("core")
    for level, count in EPISODES.items():
        figures |= _gap(str(level), equations="regimes", levels=level, count=count)
    return figures
