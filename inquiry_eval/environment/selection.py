"""Which steps of a reply are taken, for the request that it answers."""

from collections.abc import Sequence, Set as AbstractSet

from inquiry_eval import limits
from inquiry_eval.errors import Unreadable
from inquiry_eval.guides.moves import ASKABLE, Ask
from inquiry_eval.steps import ACTIONS, Finish, Hypothesis, LearnerStep, Malformed, Offer, Set, Thought

_NAMES = {Thought: "Thought", Hypothesis: "Hypothesis", Set: "set action", Finish: "finish action"}


def select(offers: Sequence[Offer], ask: Ask, asides: AbstractSet[type]) -> list[LearnerStep]:
    """Picks the steps to take: the first of the one kind asked for, or all allowed up to the first action.

    `asides` are the actions that may answer any request. Raises `Unreadable` if the reply is of no use.
    """
    action = next((offer for offer in offers if isinstance(offer, ACTIONS)), None)
    if action and ask.kinds == {Thought} and type(action) in asides:
        return [action]  # the words before it are not yet the Thought, which is asked for again
    taken: list[LearnerStep] = []
    for offer in offers:
        kind = kind_of(offer)
        if kind not in ask.kinds and kind not in asides:
            continue
        if isinstance(offer, Malformed):
            raise Unreadable(offer.problem)
        if kind in ACTIONS or len(taken) < limits.STEPS_PER_REPLY - 1:
            taken.append(offer)
        if kind in ACTIONS or len(ask.kinds) == 1:
            break
    if ask.is_final and not (taken and isinstance(taken[-1], ACTIONS)):
        raise Unreadable(_nothing_usable(offers, [Finish]))
    if not taken:
        raise Unreadable(_nothing_usable(offers, [kind for kind in ASKABLE if kind in ask.kinds]))
    return taken


def kind_of(offer: Offer) -> type:
    return offer.kind if isinstance(offer, Malformed) else type(offer)


def _nothing_usable(offers: Sequence[Offer], wanted: Sequence[type]) -> str:
    for offer in offers:
        if isinstance(offer, Malformed) and offer.kind is Malformed:
            return offer.problem
    return "it has no " + " or ".join(_NAMES[kind] for kind in wanted)
