"""The moves that a guide can yield."""

from collections.abc import Mapping, Sequence, Set as AbstractSet
from dataclasses import dataclass
from fractions import Fraction

from inquiry_eval import limits
from inquiry_eval.errors import InquiryError
from inquiry_eval.steps import Finish, Hypothesis, Set, Thought

ASKABLE = (Thought, Hypothesis, Set, Finish)
LEARNER = "learner"
"""The role of the model under test."""


@dataclass(frozen=True)
class Ask:
    """Asks the learner for one step.

    Args:
        kinds: The steps that may answer it, among `Thought`, `Hypothesis`, `Set` and `Finish`.
        prompt: The words of the request.
        tag: Marks the answer, and keeps it out of the behaviour labels.
        hint: Follows the prompt. It is a field of its own, so that a wrapper can drop or replace it.
        may_wait: Lets a reply stop short of the `Finish` although no `Set` is on offer, as to get a verdict.
    """

    kinds: AbstractSet[type]
    prompt: str = ""
    tag: str | None = None
    hint: str = ""
    may_wait: bool = False

    def __post_init__(self) -> None:
        is_collection = isinstance(self.kinds, AbstractSet | Sequence)
        if not is_collection or not self.kinds or set(self.kinds) - set(ASKABLE):
            raise InquiryError("Ask needs a set of Thought, Hypothesis, Set or Finish, as in Ask({Thought}).")
        if not all(isinstance(text, str) for text in (self.prompt, self.tag or "", self.hint)):
            raise InquiryError("The prompt, tag and hint of an Ask must be text.")
        object.__setattr__(self, "kinds", frozenset(self.kinds))

    @property
    def is_final(self) -> bool:
        """Whether the reply must finish, since no other action is on offer."""
        return Finish in self.kinds and Set not in self.kinds and not self.may_wait


@dataclass(frozen=True)
class Tell:
    """Says something to the learner with the next request. It costs no call.

    Args:
        text: What to say.
        tag: Is stored with it, to tell one kind of help from another.
    """

    text: str
    tag: str | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.text, str) and isinstance(self.tag or "", str)):
            raise InquiryError("The text and tag of a Tell must be text.")


@dataclass(frozen=True)
class Run:
    """Runs an experiment.

    Args:
        values: The guide's own experiment. Without it, the one that the learner chose is run.
    """

    values: Mapping[str, Fraction | int | float] | None = None


@dataclass(frozen=True)
class Verify:
    """Gives a verdict on the latest hypothesis, while verdicts are left.

    Args:
        most: The guide's own cap on the verdicts of an episode, which the learner is told.
    """

    most: int | None = None


@dataclass(frozen=True)
class Refute:
    """Shows a counter-example to the latest hypothesis, if it is wrong. A new one costs an observation."""


@dataclass(frozen=True)
class Consult:
    """Asks a second model. Its answer is then `notebook.advice[-1]`.

    Args:
        prompt: All that the model sees.
        role: The model role to ask, as in `--model-role tutor=MODEL`.
    """

    prompt: str
    role: str = "tutor"

    def __post_init__(self) -> None:
        if not all(isinstance(text, str) and text.strip() for text in (self.prompt, self.role)):
            raise InquiryError("The prompt and role of a Consult must be text, and not empty.")
        if self.role == LEARNER:
            raise InquiryError("To ask the learner outside the conversation, yield Poll.")


@dataclass(frozen=True)
class Poll:
    """Draws independent answers from the learner, outside the conversation, into `notebook.polled`.

    Args:
        kind: `Hypothesis` or `Thought`.
        count: How many times to ask. A reply that holds no such step gives no answer.
        prompt: The words of the request, which follow the rules and the steps so far.
        temperature: Replaces the run's own, at which every answer might be the same.
    """

    kind: type
    count: int
    prompt: str = ""
    temperature: float = 1.0

    def __post_init__(self) -> None:
        if self.kind not in (Hypothesis, Thought) or not isinstance(self.prompt, str):
            raise InquiryError("Poll takes Hypothesis or Thought, a count and a text: Poll(Hypothesis, 5).")
        if not isinstance(self.count, int) or not 1 <= self.count <= limits.POLLED_ANSWERS:
            raise InquiryError(
                f"The count of a Poll must be a whole number from 1 to {limits.POLLED_ANSWERS}."
            )


@dataclass(frozen=True)
class Submit:
    """Takes a step in the learner's place. It is recorded as the guide's choice.

    Args:
        step: A `Thought` to show as a worked step, a `Hypothesis`, or the `Finish`.
    """

    step: Thought | Hypothesis | Finish

    def __post_init__(self) -> None:
        match self.step:
            case Thought(str()) | Hypothesis(str()) | Finish(str()):
                return
        raise InquiryError(
            'Submit takes a Thought, a Hypothesis or a Finish, as in Submit(Finish("D = A*B")).'
        )


Move = Ask | Tell | Run | Verify | Refute | Consult | Poll | Submit
