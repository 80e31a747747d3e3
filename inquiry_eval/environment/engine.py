"""One episode: takes the learner's replies, corrects the unusable ones, and decides when it is over."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from inquiry_eval import limits
from inquiry_eval.environment.calculator import calculate
from inquiry_eval.environment.counts import DEFAULT_SCHEDULE, CountArgument, ScheduleArgument, allowance
from inquiry_eval.environment.director import VERIFIERS, Director, Verifier
from inquiry_eval.environment.record import ClosedBy, End, Record
from inquiry_eval.environment.selection import select
from inquiry_eval.environment.world import World
from inquiry_eval.equations.equation import Equation
from inquiry_eval.equations.numeric.evaluation import Point
from inquiry_eval.errors import InquiryError, Unreadable, unknown
from inquiry_eval.guides.moves import Ask, Consult, Poll
from inquiry_eval.guides.notebook import Guide, Notebook
from inquiry_eval.prompts import DEFAULTS
from inquiry_eval.steps import (
    ACTIONS,
    Advice,
    Calculate,
    Finish,
    Hypothesis,
    LearnerStep,
    Note,
    Offer,
    Polled,
    Set,
    Step,
    Thought,
    ToolUse,
    Unusable,
)

Errand = Consult | Poll | ToolUse
"""What touches the outside, and so is for whoever drives the episode to carry out."""

_IDLE_REPLIES = 5
_KEPT_OF_A_REJECTED_REPLY = 2_000


class Episode:
    """Drive it with `while ask := episode.ask(): episode.answer(step)`, then read `episode.record`.

    It can be copied and pickled. The copy plays the same replies again, so the guide must be pure.

    Args:
        equation: The hidden equation.
        guide: What to ask of the learner, and when.
        schedule: The experiments in each cycle.
        budget: The number of observations, in place of the guide's own.
        verifier: What a verdict is based on.
        calculator: Whether the learner may take a `Calculate` step.
        noise: The relative error of the output.
        seed: Fixes the noise.
        prompts: Replacements for some of the prompts.
        operators: The sentence with which prompts name the operators.
        replay: Experiments to run in place of all others.
        verdicts: The most verdicts. The default is the number of observations allowed.
        tools: The other tools that the learner may use, each with its cap on calls.
    """

    def __init__(
        self,
        equation: Equation,
        guide: Guide,
        *,
        schedule: ScheduleArgument = DEFAULT_SCHEDULE,
        budget: CountArgument | None = None,
        verifier: Verifier = "truth",
        calculator: bool = False,
        noise: float = 0.0,
        seed: int | str = 0,
        prompts: Mapping[str, str] | None = None,
        operators: str = "",
        replay: Sequence[Point] | None = None,
        verdicts: int | None = None,
        tools: Mapping[str, int] | None = None,
    ) -> None:
        self._arguments = {name: value for name, value in locals().items() if name != "self"}
        self._journal: list[tuple[str, tuple[Any, ...]]] = []
        if verifier not in VERIFIERS:
            raise unknown("verifier", verifier, VERIFIERS)
        cycles, total, most = allowance(equation, schedule, budget, None if replay is None else len(replay))
        self.verifier, self.calculator, self.tools = verifier, calculator, dict(tools or {})
        usual_calls = 6 * (max(most, 1 + 6 * len(equation.inputs)) + len(cycles)) + 10
        self.max_calls = usual_calls * (2 if calculator else 1) + sum(self.tools.values())

        self._steps: list[Step] = []
        names = equation.inputs, equation.output, equation.ranges
        prompts = DEFAULTS | dict(prompts or {})
        self.notebook = Notebook(*names, cycles, total, most, operators, prompts, self._steps)
        self._world = World(equation, noise, seed)
        self._director = Director(
            guide,
            self.notebook,
            self._steps,
            self._world,
            verifier,
            most if verdicts is None else verdicts,
            replay,
        )
        self.errand: Errand | None = None
        """What must be carried out, and its result given to `deliver`, before the episode can go on."""
        self._ask: Ask | None = None
        self._admitted: list[LearnerStep] = []
        self._calls = self._cut_off = self._failures = self._idle = self._errands = 0
        self._end: End | None = None
        self._closed_by: ClosedBy | None = None
        self._has_left_guide = False
        self._advance()

    def ask(self) -> Ask | None:
        """What the learner is asked for now; None once the episode is over."""
        if self.errand is not None:
            raise InquiryError(
                f"The episode is waiting for a {type(self.errand).__name__} to be carried out. "
                "Play it through Lab, which takes a function for each role."
            )
        return self._ask

    def answer(self, *steps: Offer, cut_off: bool = False) -> None:
        """Takes the steps of one reply. A reply that is of no use is recorded, and the request stands.

        Args:
            *steps: Every step of the reply, in order.
            cut_off: Whether the reply ran into the token limit.
        """
        self.admit(steps, cut_off)
        while self.waiting:
            self.take()

    def stop(self, why: End) -> None:
        """Ends the episode where it stands, if it is still running."""
        self._journal.append(("stop", (why,)))
        self._stop(why)

    @property
    def max_verdicts(self) -> int:
        return self._director.max_verdicts

    @property
    def record(self) -> Record:
        """The episode so far. It holds the hidden equation, so it is for scoring and not for the learner."""
        world, steps = self._world, tuple(self._steps)
        limit = "calls" if self._end == "limit" and self._calls >= self.max_calls else None
        return Record(
            world.equation, steps, self._end, self._closed_by, world.noise, self._calls, self._cut_off, limit
        )

    # `answer` in its parts, for a driver that runs a tool for each step or has errands to carry out.

    def admit(self, offers: Sequence[Offer], cut_off: bool = False, reply: str = "") -> None:
        """Decides which steps of a reply count. They then wait to be taken, one at a time."""
        ask = self.ask()
        if ask is None:
            raise InquiryError("The episode is over, so there is nothing to answer.")
        self._journal.append(("admit", (tuple(offers), cut_off, reply)))
        self._calls += 1
        self._cut_off += cut_off
        self._errands = 0
        try:
            asides = {Calculate} if self.calculator else set()
            chosen = select(offers, ask, asides | {ToolUse} if self.tools else asides)
            admitted = [self._checked(step, ask) for step in chosen]
            self._check_progress(admitted, ask, cut_off)
        except Unreadable as problem:
            why = "it was cut off for length; be brief" if cut_off else str(problem)
            self._reject(ask, Unusable(why, reply[:_KEPT_OF_A_REJECTED_REPLY]), cut_off)
        else:
            self._admitted, self._failures = admitted, 0
        self._check_calls()

    @property
    def waiting(self) -> LearnerStep | None:
        """The step that `take` would take now."""
        return self._admitted[0] if self._admitted and self.errand is None else None

    def take(self) -> None:
        """Takes the waiting step, and plays the guide up to its next request."""
        self._journal.append(("take", ()))
        self._take(self._admitted.pop(0))
        self._check_calls()

    def refuse(self, problem: str) -> None:
        """Drops the waiting steps, which something outside would not let run."""
        self._journal.append(("refuse", (problem,)))
        self._admitted = []
        self._steps.append(Unusable(problem))
        self._check_calls()

    def deliver(self, result: str | Sequence[str]) -> None:
        """Gives the result of the errand: a text or, for a `Poll`, the answers."""
        self._journal.append(("deliver", (result,)))
        errand, self.errand = self.errand, None
        if isinstance(errand, ToolUse):
            self._steps.append(replace(errand, result=str(result)))
        else:
            self._steps.append(
                Advice(errand.role, errand.prompt, str(result))
                if isinstance(errand, Consult)
                else Polled(tuple(result))
            )
            self._advance()
        self._check_calls()

    def __reduce__(self) -> tuple[Callable[..., "Episode"], tuple[Any, ...]]:
        return _played_again, (self._arguments, self._journal)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Episode":
        return _played_again(self._arguments, self._journal)

    def _checked(self, step: LearnerStep, ask: Ask) -> LearnerStep:
        """The step as it is stored. Raises `Unreadable` if it cannot be taken."""
        match step:
            case Set(values):
                return Set(self._world.checked(values, self._director.values))
            case Thought(text):
                return Thought(text, ask.tag)
            case Hypothesis(equation):
                return Hypothesis(equation, ask.tag)
            case Finish(equation) if self._failures < limits.CORRECTIONS_PER_STEP:
                self._world.check_readable(equation)
            case ToolUse(name):
                if name not in self.tools:
                    raise Unreadable(f"there is no tool called {name!r}")
                if sum(isinstance(s, ToolUse) and s.name == name for s in self._steps) >= self.tools[name]:
                    raise Unreadable(f"all {self.tools[name]} calls to {name} are used up")
        return step

    def _check_progress(self, admitted: list[LearnerStep], ask: Ask, cut_off: bool) -> None:
        """A learner that could act may not only think, reply after reply."""
        stated = self.notebook.hypotheses
        has_new_hypothesis = any(isinstance(step, Hypothesis) and step not in stated for step in admitted)
        could_act = bool(ask.kinds & {Set, Finish})
        is_idle = could_act and not isinstance(admitted[-1], ACTIONS) and not has_new_hypothesis
        self._idle = self._idle + 1 if is_idle else 0
        if self._idle > _IDLE_REPLIES or (is_idle and cut_off):
            raise Unreadable("it is time to take an action")

    def _reject(self, ask: Ask, unusable: Unusable, cut_off: bool) -> None:
        self._steps.append(unusable)
        self._failures += 1
        if self._failures <= limits.CORRECTIONS_PER_STEP:
            return
        self._failures = 0
        if ask.is_final:
            self._stop("cut_off" if cut_off else "format")
        elif Set in ask.kinds:
            self._leave_guide("format")
        else:
            # The step is left blank, so that a guide can count on getting what it asked for.
            self._take(Hypothesis("", ask.tag) if Hypothesis in ask.kinds else Thought("", ask.tag))

    def _take(self, step: LearnerStep) -> None:
        if isinstance(step, ToolUse):
            self.errand = step
            return
        self._steps.append(step)
        if isinstance(step, Calculate):
            self._steps.append(Note(calculate(step.expression)))
        elif isinstance(step, Finish):
            self._closed_by = self._closed_by or "learner"
            self._stop("finished")
        elif not self._has_left_guide:
            self._advance()

    def _advance(self) -> None:
        upcoming = self._director.advance()
        if isinstance(upcoming, Consult | Poll):
            self._errands += 1
            if self._errands > limits.ERRANDS_BETWEEN_REQUESTS:
                self._leave_guide("runaway_guide")
            else:
                self.errand = upcoming
        elif isinstance(upcoming, Ask):
            self._pose(upcoming)
            self._closed_by = None
            if upcoming.is_final:
                self._closed_by = "guide" if self.notebook.observations_left else "budget"
        elif isinstance(upcoming, Finish):
            self._closed_by = "guide"
            self._take(upcoming)
        else:
            self._leave_guide(upcoming)

    def _pose(self, ask: Ask) -> None:
        # A guide that steps in with another kind of request ends the reply there.
        if self._ask and (self._ask.kinds, self._ask.tag) != (ask.kinds, ask.tag):
            self._admitted = []
        self._ask = ask

    def _leave_guide(self, why: ClosedBy) -> None:
        self._closed_by, self._failures, self._has_left_guide = why, 0, True
        self._pose(Ask({Finish}, self.notebook.prompt("free_finish")))

    def _check_calls(self) -> None:
        """Once a reply is dealt with, the last few calls are kept for the final answer."""
        if self._ask is None or self._admitted or self.errand:
            return
        if self._calls >= self.max_calls:
            self._stop("limit")
        elif self._calls >= self.max_calls - limits.CORRECTIONS_PER_STEP - 1 and not self._closed_by:
            self._leave_guide("call_limit")

    def _stop(self, why: End) -> None:
        self._end = self._end or why
        self._ask, self._admitted, self.errand = None, [], None


def _played_again(arguments: Mapping[str, Any], journal: Sequence[tuple[str, tuple[Any, ...]]]) -> Episode:
    """A running generator cannot be copied, so a copy of an episode goes through the same calls."""
    episode = Episode(**arguments)
    for method, values in journal:
        getattr(episode, method)(*values)
    return episode
