"""Which steps of a reply are taken, for the request that it answers."""

from collections.abc import Sequence
from dataclasses import replace

from inquiry_eval import limits
from inquiry_eval.environment.world import checked_values
from inquiry_eval.errors import Unreadable
from inquiry_eval.guides.moves import ASKABLE, Ask, Notebook
from inquiry_eval.steps import (
    ACTIONS,
    Calculate,
    Finish,
    Hypothesis,
    LearnerStep,
    Malformed,
    Offer,
    Set,
    Thought,
)

_NAMES = {Thought: "Thought", Hypothesis: "Hypothesis", Set: "set action", Finish: "finish action"}


def select(offers: Sequence[Offer], ask: Ask, notebook: Notebook, calculator: bool) -> list[LearnerStep]:
    """For one kind, the first of it. For several, all that are allowed up to the first action.

    Raises `Unreadable` if the reply is of no use.
    """
    allowed = ask.kinds | ({Calculate} if calculator else set())
    action = next((offer for offer in offers if isinstance(offer, ACTIONS)), None)
    if calculator and ask.kinds == {Thought} and isinstance(action, Calculate):
        return [action]  # the words before it are not yet the Thought, which is asked for again
    taken: list[LearnerStep] = []
    for offer in offers:
        kind = offer.kind if isinstance(offer, Malformed) else type(offer)
        if kind not in allowed:
            continue
        if isinstance(offer, Malformed):
            raise Unreadable(offer.problem)
        if kind in ACTIONS or len(taken) < limits.STEPS_PER_REPLY - 1:
            taken.append(_checked(offer, ask, notebook))
        if kind in ACTIONS or len(ask.kinds) == 1:
            break
    if ask.is_final and not (taken and isinstance(taken[-1], ACTIONS)):
        raise Unreadable(_nothing_usable(offers, [Finish]))
    if not taken:
        raise Unreadable(_nothing_usable(offers, [kind for kind in ASKABLE if kind in ask.kinds]))
    return taken


def _checked(step: LearnerStep, ask: Ask, notebook: Notebook) -> LearnerStep:
    if isinstance(step, Set):
        return Set(checked_values(step.values, notebook.inputs, notebook.output))
    return replace(step, tag=ask.tag) if isinstance(step, Thought | Hypothesis) else step


def _nothing_usable(offers: Sequence[Offer], wanted: Sequence[type]) -> str:
    strange = next(
        (offer for offer in offers if isinstance(offer, Malformed) and offer.kind is Malformed), None
    )
    return strange.problem if strange else "it has no " + " or ".join(_NAMES[kind] for kind in wanted)
