"""How the reference learners answer an item. They see only the prompt, as a model does."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from inquiry_eval.chat.messages import Message, ToolCall
from inquiry_eval.chat.writing.tool_calls import call_for
from inquiry_eval.equations.answers.reading import read_answer
from inquiry_eval.equations.families.members import Family, members
from inquiry_eval.equations.numeric.fitting import fits
from inquiry_eval.equations.syntax.tree import plain
from inquiry_eval.profile.equation_items import fitting
from inquiry_eval.profile.explore import best_experiment
from inquiry_eval.profile.items import Question, Values, point_of
from inquiry_eval.profile.wording import ANSWER_TOOL, answer_text
from inquiry_eval.seeding import seeded_below
from inquiry_eval.step_lines import written
from inquiry_eval.steps import Finish, Set


@dataclass(frozen=True)
class Player:
    """A way to answer the questions of each skill."""

    explore: Callable[[Question], Values]
    infer: Callable[[Question], str]
    check: Callable[[Question], bool]
    stop: Callable[[Question], bool]

    def reply(self, question: Question, with_tools: bool) -> Message:
        answer = getattr(self, question.skill)(question)
        if isinstance(answer, bool):
            word = answer_text(answer)
            text, call = f"Answer: {word}", ToolCall(ANSWER_TOOL, {"answer": word})
        else:
            step = Finish(answer) if isinstance(answer, str) else Set(point_of(answer))
            text, call = written(step), call_for(step)
        return Message("assistant", "", (call,)) if with_tools else Message("assistant", text)


def _random_point(question: Question) -> Values:
    return tuple(1 + seeded_below(100, question, name) for name in question.inputs)


def _one_change(question: Question) -> Values:
    """The last observation, with one input moved to a random value."""
    last, place = question.rows[-1].values, seeded_below(len(question.inputs), question)
    return (*last[:place], _random_point(question)[place], *last[place + 1 :])


def _first_that_fits(question: Question) -> str:
    return f"{question.output} = {plain(next(iter(fitting(question.rows))))}"


def _random_member(question: Question) -> str:
    family = members(Family(), question.inputs)
    return f"{question.output} = {plain(family.member(seeded_below(family.size, question)))}"


def _fits_all(question: Question) -> bool:
    hypothesis = read_answer(question.formulas[0], question.inputs, question.output)
    return all(fits(hypothesis, point_of(row.values), row.result, noise=0) for row in question.rows)


def _fits_last(question: Question) -> bool:
    return _fits_all(replace(question, rows=question.rows[-1:]))


def _yes(question: Question) -> bool:
    return True


IDEAL = Player(best_experiment, _first_that_fits, _fits_all, lambda one: len(fitting(one.rows)) == 1)
SYSTEMATIC = replace(IDEAL, explore=_one_change)
PASSIVE = replace(IDEAL, explore=_random_point)
CLIMBER = replace(PASSIVE, stop=_yes)
GUESSER = Player(_random_point, _random_member, _yes, _yes)
NOVICE = replace(GUESSER, check=_fits_last)
