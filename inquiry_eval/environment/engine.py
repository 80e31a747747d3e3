"""One episode: takes the learner's replies, corrects the unusable ones, and decides when it is over."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields, replace
from operator import methodcaller
from typing import Any

from inquiry_eval import limits
from inquiry_eval.environment.apparatus import Apparatus
from inquiry_eval.environment.calculator import calculate
from inquiry_eval.environment.counts import (
    DEFAULT_SCHEDULE,
    CountArgument,
    ScheduleArgument,
    allowance,
    most_calls,
)
from inquiry_eval.environment.director import VERIFIERS, Director, GuideError, Verifier
from inquiry_eval.environment.record import ClosedBy, End, Record
from inquiry_eval.environment.selection import select
from inquiry_eval.equations.numeric.evaluation import Point
from inquiry_eval.equations.world import World
from inquiry_eval.errors import InquiryError, Unreadable, unknown
from inquiry_eval.guides.moves import Ask, Consult, Poll, Tell
from inquiry_eval.guides.notebook import Guide, Notebook
from inquiry_eval.prompts import DEFAULTS
from inquiry_eval.steps import (
    ACTIONS,
    Advice,
    Calculate,
    Finish,
    Hint,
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

Errand = Consult | Poll | LearnerStep
"""What the episode waits for its driver to do: ask a model, run a tool, or let a step go ahead."""

_IDLE_REPLIES = 5
_KEPT_OF_A_REJECTED_REPLY = 2_000


@dataclass(eq=False, repr=False)
class Episode:
    """Drive it with `while ask := episode.ask(): episode.answer(step)`, then read `episode.record`.

    It can be copied and pickled. The copy plays the same replies again, so the guide must be pure.

    Args:
        equation: The hidden equation, or another world.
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
        memory: What the learner said in the debriefs of an earlier run.
    """

    equation: World
    guide: Guide
    _: KW_ONLY
    schedule: ScheduleArgument = DEFAULT_SCHEDULE
    budget: CountArgument | None = None
    verifier: Verifier = "truth"
    calculator: bool = False
    noise: float = 0.0
    seed: int | str = 0
    prompts: Mapping[str, str] | None = None
    operators: str = ""
    replay: Sequence[Point] | None = None
    verdicts: int | None = None
    tools: Mapping[str, int] | None = None
    memory: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.verifier not in VERIFIERS:
            raise unknown("verifier", self.verifier, VERIFIERS)
        world = self.equation
        allowed = allowance(
            world, self.schedule, self.budget, None if self.replay is None else len(self.replay)
        )
        self.tool_caps = dict(self.tools or {})
        self.max_calls = most_calls(allowed, len(world.inputs), self.calculator) + sum(
            self.tool_caps.values()
        )
        self._steps: list[Step] = []
        self.notebook = Notebook(
            inputs=world.inputs,
            output=world.output,
            ranges=world.ranges,
            choices=world.choices,
            noise=self.noise,
            tolerance=world.tolerance,
            digits=world.digits,
            schedule=allowed.cycles,
            budget=allowed.budget,
            max_observations=allowed.most,
            memory=tuple(self.memory),
            _operators=self.operators,
            _prompts=DEFAULTS | dict(self.prompts or {}),
            _steps=self._steps,
        )
        self._apparatus = Apparatus(world, self.noise, self.seed)
        self._steps += [self._apparatus.observe(one, at, "world") for at, one in enumerate(world.opening)]
        verdicts = allowed.most if self.verdicts is None else self.verdicts
        self._director = Director(
            self.guide, self.notebook, self._steps, self._apparatus, self.verifier, verdicts, self.replay
        )
        self.errand: Errand | None = None
        """What must be carried out, and its result given to `deliver`, before the episode can go on."""
        self.kinds_asked: set[type] = set()
        """Every kind of step that the learner has been asked for so far."""
        self._journal: list[methodcaller] = []
        self._ask: Ask | None = None
        self._admitted: list[LearnerStep] = []
        self._one_by_one = self._has_left_guide = self._is_new_request = False
        self._unsaid: list[Hint] = []
        self._calls = self._cut_off = self._failures = self._idle = self._errands = 0
        self._end: End | None = None
        self._closed_by: ClosedBy | None = None
        self._locked: Record | None = None
        """The record as it stood at the final answer. A debrief changes none of it."""
        self._debrief_problem = ""
        self._advance()
        self._play_on()

    def ask(self) -> Ask | None:
        """What the learner is asked for now; None once the episode is over."""
        if self.errand is not None:
            raise InquiryError(
                f"The episode is waiting for a {type(self.errand).__name__} to be carried out. "
                "Play it through Lab, which takes a function for each role."
            )
        return self._ask

    def answer(self, *steps: Offer, cut_off: bool = False, reply: str = "", one_by_one: bool = False) -> None:
        """Takes the steps of one reply. A reply that is of no use is recorded, and the request stands.

        Args:
            *steps: Every step of the reply, in order.
            cut_off: Whether the reply ran into the token limit.
            reply: Its text, which is kept if it is of no use.
            one_by_one: Makes each step an errand, for a driver that must approve tool calls.
        """
        ask = self.ask()
        if ask is None:
            raise InquiryError("The episode is over, so there is nothing to answer.")
        self._journal.append(
            methodcaller("answer", *steps, cut_off=cut_off, reply=reply, one_by_one=one_by_one)
        )
        self._calls += 1
        self._cut_off += cut_off
        self._errands, self._one_by_one = 0, one_by_one
        try:
            admitted = [self._checked(step, ask) for step in select(steps, ask, self._asides())]
            self._check_progress(admitted, ask, cut_off)
        except Unreadable as problem:
            why = "it was cut off for length; be brief" if cut_off else str(problem)
            kept = (
                reply
                if len(reply) <= _KEPT_OF_A_REJECTED_REPLY
                else reply[: _KEPT_OF_A_REJECTED_REPLY - 1] + "…"
            )
            self._reject(ask, Unusable(why, kept), cut_off)
        else:
            self._admitted, self._failures = admitted, 0
        self._play_on()

    def deliver(self, result: str | Sequence[str] | Unusable = "") -> None:
        """Gives the result of the errand: a text or, for a `Poll`, the answers.

        A step that is an errand is now taken. `Unusable` refuses it, and the rest of its reply.
        """
        errand, self.errand = self.errand, None
        if errand is None:
            raise InquiryError("The episode has no errand to deliver a result for.")
        self._journal.append(methodcaller("deliver", result))
        if isinstance(result, Unusable):
            self._admitted = []
            self._steps.append(result)
        elif isinstance(errand, Consult):
            self._steps.append(Advice(errand.role, errand.prompt, str(result)))
            self._advance()
        elif isinstance(errand, Poll):
            self._steps.append(Polled(tuple(result)))
            self._advance()
        elif isinstance(errand, ToolUse):
            self._steps.append(replace(errand, result=str(result)))
        else:
            self._take(errand)
        self._play_on()

    def stop(self, why: End, problem: str = "") -> None:
        """Ends the episode where it stands or, after the final answer, the debrief with this `problem`."""
        self._journal.append(methodcaller("stop", why, problem))
        self._stop(why, problem)

    @property
    def max_verdicts(self) -> int:
        return self._director.max_verdicts

    @property
    def record(self) -> Record:
        """The episode so far. It holds the hidden equation, so it is for scoring and not for the learner."""
        if self._locked:
            debrief = tuple(self._steps[len(self._locked.steps) :])
            return replace(self._locked, debrief=debrief, debrief_problem=self._debrief_problem)
        limit = "calls" if self._end == "limit" and self._calls >= self.max_calls else None
        return Record(
            self.equation,
            tuple(self._steps),
            self._end,
            self._closed_by,
            self.noise,
            self._calls,
            self._cut_off,
            limit,
        )

    def __reduce__(self) -> tuple[Callable[..., "Episode"], tuple[Any, ...]]:
        return _played_again, ({one.name: getattr(self, one.name) for one in fields(self)}, self._journal)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Episode":
        rebuild, arguments = self.__reduce__()
        return rebuild(*arguments)

    def _asides(self) -> set[type]:
        """The actions that may answer any request before the final answer."""
        offered = {Calculate: self.calculator, ToolUse: bool(self.tool_caps)}
        return {kind for kind, is_offered in offered.items() if is_offered and not self._locked}

    def _checked(self, step: LearnerStep, ask: Ask) -> LearnerStep:
        """The step as it is stored. Raises `Unreadable` if it cannot be taken."""
        may_correct = self._failures < limits.CORRECTIONS_PER_STEP
        match step:
            case Set(values):
                return Set(self._apparatus.checked(values, self._director.values))
            case Thought(text):
                return Thought(text, ask.tag)
            case Hypothesis(equation):
                # Among other steps it stands, and its verdict, which costs none, says that it is unreadable.
                if may_correct and ask.kinds == {Hypothesis}:
                    self._apparatus.check_readable(equation)
                return Hypothesis(equation, ask.tag)
            case Finish(equation) if may_correct:
                self._apparatus.check_readable(equation)
            case ToolUse(name):
                if name not in self.tool_caps:
                    raise Unreadable(f"there is no tool called {name!r}")
                used = sum(isinstance(one, ToolUse) and one.name == name for one in self._steps)
                if used >= self.tool_caps[name]:
                    raise Unreadable(f"all {used} calls to {name} are used up")
        return step

    def _check_progress(self, admitted: list[LearnerStep], ask: Ask, cut_off: bool) -> None:
        """Raises `Unreadable` if a learner that could act only thinks, reply after reply."""
        could_act = bool(ask.kinds & {Set, Finish})
        is_idle = could_act and not isinstance(admitted[-1], ACTIONS)
        if is_idle:
            stated = self.notebook.hypotheses
            is_idle = not any(isinstance(step, Hypothesis) and step not in stated for step in admitted)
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
        elif ask.kinds & {Set, Finish}:
            self._leave_guide("format")
        else:
            # The step is left blank, so that a guide can count on getting what it asked for.
            self._take(Hypothesis("", ask.tag) if Hypothesis in ask.kinds else Thought("", ask.tag))

    def _play_on(self) -> None:
        """Takes the admitted steps up to the next errand. With none left, it readies the next request."""
        while self._admitted and self.errand is None:
            step = self._admitted.pop(0)
            if self._one_by_one or isinstance(step, ToolUse):
                self.errand = step
            else:
                self._take(step)
        if self.errand is not None:
            return
        self._keep_to_the_cap_on_calls()
        if self._ask:
            self._say()
            self.kinds_asked |= self._ask.kinds
            if self._is_new_request and self._ask.hint:
                self._steps.append(Hint(self._ask.hint, self._ask.tag, in_request=True))
        self._is_new_request = False

    def _take(self, step: LearnerStep) -> None:
        self._steps.append(step)
        if isinstance(step, Calculate):
            self._steps.append(Note(calculate(step.expression)))
        elif isinstance(step, Finish):
            self._lock()
        elif self._locked or not self._has_left_guide:
            self._advance()

    def _lock(self) -> None:
        """Fixes the record at the final answer, and lets the guide debrief."""
        self._closed_by = self._closed_by or "learner"
        self._stop("finished")
        self._locked = self.record
        if self._closed_by not in ("call_limit", "runaway_guide"):
            self._advance()

    def _advance(self) -> None:
        """Plays the guide up to its next request or errand."""
        try:
            upcoming = self._director.advance(self._tell)
        except GuideError as error:
            if not self._locked:
                raise
            self._stop("error", str(error))
            return
        if isinstance(upcoming, Consult | Poll):
            self._errands += 1
            if self._errands > limits.ERRANDS_BETWEEN_REQUESTS:
                self._leave_guide("runaway_guide")
            else:
                self.errand = upcoming
        elif isinstance(upcoming, Ask):
            self._pose(upcoming)
            self._closed_by = None
            if Finish in upcoming.kinds and Set not in upcoming.kinds:
                self._closed_by = "guide" if self.notebook.observations_left else "budget"
        elif isinstance(upcoming, Finish):
            self._closed_by = "guide"
            self._take(upcoming)
        else:
            self._leave_guide(upcoming)

    def _tell(self, tell: Tell) -> None:
        """In mid-reply the words wait, since the learner wrote the remaining steps without them."""
        if tell.text.strip():
            self._unsaid.append(Hint(tell.text, tell.tag))
        if not self._admitted:
            self._say()

    def _say(self) -> None:
        self._steps += self._unsaid
        self._unsaid = []

    def _pose(self, ask: Ask) -> None:
        # A guide that steps in with another kind of request ends the reply there.
        if self._ask and (self._ask.kinds, self._ask.tag) != (ask.kinds, ask.tag):
            self._admitted = []
        self._ask, self._is_new_request = ask, True

    def _leave_guide(self, why: ClosedBy) -> None:
        if self._locked:
            self._stop("finished", "" if why == "guide" else "The guide went past the limits of a debrief.")
            return
        self._closed_by, self._failures, self._has_left_guide = why, 0, True
        self._pose(Ask({Finish}, self.notebook.prompt("free_finish")))

    def _keep_to_the_cap_on_calls(self) -> None:
        """Keeps the last few calls for the final answer, and then stops the episode."""
        if self._ask is None:
            return
        if self._locked:
            if self._calls - self._locked.calls >= limits.DEBRIEF_CALLS:
                self._leave_guide("call_limit")
        elif self._calls >= self.max_calls:
            self._stop("limit")
        elif self._calls >= self.max_calls - limits.CORRECTIONS_PER_STEP - 1 and not self._ask.is_final:
            self._leave_guide("call_limit")

    def _stop(self, why: End, problem: str = "") -> None:
        self._end = self._end or why
        self._debrief_problem = self._debrief_problem or problem
        self._ask, self._admitted, self._unsaid, self.errand = None, [], [], None


def _played_again(arguments: Mapping[str, Any], journal: Sequence[methodcaller]) -> Episode:
    """Copies an episode by going through the same calls, since a running generator cannot be copied."""
    episode = Episode(**arguments)
    for call in journal:
        call(episode)
    return episode
