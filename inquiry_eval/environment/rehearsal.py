"""Plays a guide with a stand-in learner, to learn which steps it uses and that it runs at all."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from inquiry_eval.environment.engine import Episode
from inquiry_eval.guides.moves import Ask, Guide, Move, Notebook, Verify
from inquiry_eval.steps import Finish, Hypothesis, LearnerStep, Set, Thought, Verdict


@dataclass(frozen=True)
class Manner:
    """What an episode under a guide can hold. The rules and the worked examples show only this."""

    kinds: frozenset[type]
    gives_experiments: bool
    verifies: bool


def rehearse(episode: Episode, hypothesis: str | None = None) -> list[Ask]:
    """Answers every request, finishes only when it must, and returns the requests. By default it is wrong."""
    asks: list[Ask] = []
    while ask := episode.ask():
        asks.append(ask)
        episode.answer(*_stand_in(ask, episode.notebook, len(asks), hypothesis))
    return asks


def manner_of(episode: Episode) -> Manner:
    kinds = frozenset({Finish}).union(*(ask.kinds for ask in rehearse(episode)))
    steps = episode.notebook.steps
    return Manner(
        kinds,
        any(isinstance(step, Set) and step.chosen_by != "learner" for step in steps),
        any(isinstance(step, Verdict) for step in steps),
    )


def with_verdicts(guide: Guide) -> Guide:
    """The guide with a verdict after each hypothesis."""

    def verified(notebook: Notebook) -> Iterator[Move]:
        for move in guide(notebook):
            stated = len(notebook.hypotheses)
            yield move
            if len(notebook.hypotheses) > stated:
                yield Verify()

    return verified


def _stand_in(ask: Ask, notebook: Notebook, turn: int, hypothesis: str | None) -> list[LearnerStep]:
    claim = hypothesis or f"{notebook.output} = {notebook.inputs[0]} + 1000"
    steps: list[LearnerStep] = [Thought("I am looking for a pattern."), Hypothesis(claim)]
    steps = [step for step in steps if type(step) in ask.kinds]
    if Set in ask.kinds:
        steps.append(Set({name: Fraction(turn + place) for place, name in enumerate(notebook.inputs)}))
    elif Finish in ask.kinds:
        steps.append(Finish(claim))
    return steps
