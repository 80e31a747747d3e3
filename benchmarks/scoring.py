"""CPU for all the scorers on one stored episode, and for labelling one step in mid-episode.

The episodes are five-input ones of `core`, and ones of the ladder's top level.
"""

import asyncio
import random
import time
from fractions import Fraction
from itertools import cycle
from statistics import fmean
from types import SimpleNamespace
from typing import Any

from inspect_ai.scorer import Target

from inquiry_eval import Equation, Finish, Hypothesis, Lab, Observation
from inquiry_eval.datasets.built_in import SETS
from inquiry_eval.environment.record import Record
from inquiry_eval.equations.numeric.evaluation import measure as value_at
from inquiry_eval.equations.syntax.numbers import rounded
from inquiry_eval.evidence.hypotheses import first_misfit
from inquiry_eval.evidence.labelling import Labeller
from inquiry_eval.inspect_ext.logs import STORE_KEY
from inquiry_eval.inspect_ext.scoring.scorers import behaviour, diagnosis, exact_match, overview
from tests.playing import cases, play_out

Stored = dict[str, Any]


def _core_episodes(guide: str, learner: str) -> list[Stored]:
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


def _top_level_episode(equation: Equation, answer: str) -> Stored:
    """The whole budget of 100 observations, with a wrong hypothesis of full size after every tenth."""
    draw, steps = random.Random(0), []
    for number in range(1, 101):
        point = {name: Fraction(draw.randint(*map(int, equation.ranges[name]))) for name in equation.inputs}
        steps.append(Observation(point, rounded(value_at(equation.expression, point), equation.digits)))
        if number % 10 == 0:
            one, other = draw.sample(equation.inputs, 2)
            steps.append(Hypothesis(equation.text.replace(one, other, 2)))
    return Record(equation, (*steps, Finish(answer)), "finished", "learner").to_json()


async def _milliseconds(episodes: list[Stored]) -> float:
    """The mean, without the first episode, which pays for imports and the family's table."""
    scorers = {create.__name__: create() for create in (exact_match, overview, behaviour, diagnosis)}
    times = []
    for stored in episodes:
        state: Any = SimpleNamespace(store={STORE_KEY: stored}, scores={})
        start = time.process_time()
        for name, score in scorers.items():
            state.scores[name] = await score(state, Target(""))
        times.append((time.process_time() - start) * 1000)
    return fmean(times[1:])


def _step_milliseconds(episodes: list[Stored]) -> float:
    """The mean time to label a new step and, for a Hypothesis, to find the observation that refutes it."""
    times = []
    for record in map(Record.from_json, episodes):
        known = record.equation.inputs, record.equation.output, record.noise, record.equation.digits
        labeller = Labeller(*known)
        for count, step in enumerate(record.steps, 1):
            start = time.process_time()
            labeller.labels(record.steps[:count])
            if isinstance(step, Hypothesis):
                first_misfit(step.equation, record.steps[:count], *known)
            times.append((time.process_time() - start) * 1000)
    return fmean(times)


def measure() -> dict[str, float]:
    figures = {}
    for guide, learner in (("gil", "novice"), ("gil", "systematic"), ("il", "novice")):
        episodes = _core_episodes(guide, learner)
        figures[f"{guide}_{learner}_ms"] = asyncio.run(_milliseconds(episodes))
    figures["slowest_style_ms"] = max(figures.values())
    figures["core_step_ms"] = _step_milliseconds(episodes)
    for name in ("ladder", "ladder_functions"):
        episodes = [
            _top_level_episode(equation, answer)
            for equation in SETS[name].select([64], 2, 0)
            for answer in (equation.text + " + A", equation.text)
        ]
        figures[f"{name}_64_ms"] = asyncio.run(_milliseconds(episodes))
        figures[f"{name}_64_step_ms"] = _step_milliseconds(episodes)
    return figures
