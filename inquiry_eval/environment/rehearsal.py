"""Plays a guide with stand-ins for every model, to learn what it does and that it runs at all."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from fractions import Fraction

from inquiry_eval.environment.engine import Episode, Errand
from inquiry_eval.equations.equation import Equation
from inquiry_eval.equations.numeric.evaluation import Point
from inquiry_eval.equations.syntax.functions import ONE
from inquiry_eval.equations.syntax.tree import Variable, add
from inquiry_eval.equations.world import World
from inquiry_eval.guides.moves import Ask, Consult, Move, Poll, Verify
from inquiry_eval.guides.notebook import Guide, Notebook, into_range
from inquiry_eval.step_lines import written
from inquiry_eval.steps import Advice, Finish, Hypothesis, LearnerStep, Set, Step, Thought

_THOUGHT = "I am looking for a pattern."


@dataclass(frozen=True)
class Rehearsal:
    """What an episode under a guide can hold. The rules and the worked examples show only this."""

    asks: tuple[Ask, ...]
    steps: tuple[Step, ...]
    max_verdicts: int
    debrief_problem: str

    @property
    def kinds(self) -> frozenset[type]:
        return frozenset({Finish}).union(*(ask.kinds for ask in self.asks))

    @property
    def gives_experiments(self) -> bool:
        return any(isinstance(step, Set) and step.chosen_by != "learner" for step in self.steps)

    @property
    def allows_guessing(self) -> bool:
        """Whether the learner decides how many hypotheses to state."""
        return any(Hypothesis in ask.kinds and len(ask.kinds) > 1 for ask in self.asks)

    @property
    def roles(self) -> set[str]:
        return {step.role for step in self.steps if isinstance(step, Advice)}

    def count(self, kind: type) -> int:
        """The steps of that kind, less the observations with which the world opened."""
        return sum(
            isinstance(step, kind) and getattr(step, "chosen_by", "") != "world" for step in self.steps
        )


def rehearse(episode: Episode, hypothesis: str | None = None) -> Rehearsal:
    """Answers every request, and finishes only when it must. By default every hypothesis is wrong."""
    notebook, asks = episode.notebook, list[Ask]()
    claim = hypothesis or wrong_claim(notebook)
    while True:
        if episode.errand:
            episode.deliver(_stand_in_result(episode.errand, claim))
        elif ask := episode.ask():
            # The opening must not differ for a debrief, whose steps are explained when they are asked for.
            if not notebook.finished:
                asks.append(ask)
            episode.answer(*stand_in_reply(ask, notebook, claim))
        else:
            return Rehearsal(
                tuple(asks), notebook.steps, episode.max_verdicts, episode.record.debrief_problem
            )


def wrong_claim(notebook: Notebook) -> str:
    numeric = [name for name in notebook.inputs if isinstance(notebook.choices.get(name, range(0)), range)]
    return f"{notebook.output} = {' + '.join([*numeric[:1], '1000'])}"


def stand_in_for(world: World) -> Equation:
    """A sum of the inputs, with all that is public of the world and nothing of its truth."""
    terms = [(1, Variable(name)) for name in world.inputs if name not in world.named]
    public = {one.name: getattr(world, one.name) for one in fields(World)}
    public["opening"] = tuple(simple_point(world, number) for number in range(len(world.opening)))
    return Equation(**public, expression=add(terms or [(1, ONE)]))


def simple_point(world: World, number: int = 0) -> Point:
    value = Fraction(number + 1)
    return {name: into_range(value, world.ranges.get(name), world.choices.get(name)) for name in world.inputs}


def polled_reply(notebook: Notebook) -> str:
    """The stand-in's text in reply to any poll."""
    return f"{written(Thought(_THOUGHT))}\n{written(Hypothesis(wrong_claim(notebook)))}"


def _stand_in_result(errand: Errand, claim: str) -> str | list[str]:
    if isinstance(errand, Poll):
        return [claim if errand.kind is Hypothesis else _THOUGHT] * errand.count
    return stand_in_answer(errand.role) if isinstance(errand, Consult) else ""


def stand_in_answer(name: str) -> str:
    return f"(The answer of the {name} goes here.)"


def with_verdicts(guide: Guide, notebook: Notebook) -> Iterator[Move]:
    """The guide, with a verdict after each hypothesis."""
    for move in guide(notebook):
        stated = len(notebook.hypotheses)
        yield move
        if len(notebook.hypotheses) > stated:
            yield Verify()


def stand_in_reply(ask: Ask, notebook: Notebook, claim: str, thought: str = _THOUGHT) -> list[LearnerStep]:
    """Every step that the request allows. It experiments while it may, and `claim` is its every equation."""
    steps: list[LearnerStep] = [Thought(thought), Hypothesis(claim)]
    steps = [step for step in steps if type(step) in ask.kinds]
    if Set in ask.kinds:
        values = {
            name: into_range(
                Fraction(len(notebook.observations) + place + 1),
                notebook.ranges.get(name),
                notebook.choices.get(name),
            )
            for place, name in enumerate(notebook.inputs)
        }
        steps.append(Set(values))
    elif Finish in ask.kinds:
        steps.append(Finish(claim))
    return steps
