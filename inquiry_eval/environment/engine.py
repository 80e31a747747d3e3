"""One episode: plays a guide's moves against the hidden equation, and takes the learner's answers."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from traceback import extract_tb
from typing import Literal

from inquiry_eval import limits
from inquiry_eval.environment.calculator import calculate
from inquiry_eval.environment.counts import (
    DEFAULT_SCHEDULE,
    CountArgument,
    ScheduleArgument,
    budget_for,
    filled,
    scaled,
    schedule_for,
)
from inquiry_eval.environment.record import ClosedBy, End, Record
from inquiry_eval.environment.selection import select
from inquiry_eval.environment.watchdog import Stuck, watchdog
from inquiry_eval.environment.world import World, checked_values, first_misfit
from inquiry_eval.equations.equation import Equation
from inquiry_eval.equations.evaluation import Point
from inquiry_eval.equations.numbers import show_observed
from inquiry_eval.errors import InquiryError, Unreadable, unknown
from inquiry_eval.guides.moves import Ask, Guide, Move, Notebook, Refute, Run, Verify
from inquiry_eval.prompts import DEFAULTS
from inquiry_eval.steps import (
    ACTIONS,
    Calculate,
    Finish,
    Hypothesis,
    LearnerStep,
    Note,
    Offer,
    Set,
    Step,
    Thought,
    Unusable,
)

Verifier = Literal["truth", "data", "none"]
VERIFIERS = ("truth", "data", "none")

_IDLE_REPLIES = 5
_PACKAGE = Path(__file__).parents[1]


class GuideError(InquiryError):
    """A guide raised an exception, or made a move that cannot be played."""


def _place(error: Exception) -> str:
    """The deepest line outside this package."""
    frames = [one for one in extract_tb(error.__traceback__) if _PACKAGE not in Path(one.filename).parents]
    return f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""


class Episode:
    """Drive it with `while ask := episode.ask(): episode.answer(step)`, then read `episode.record`.

    The keywords mean what the task arguments of the same names do. `operators` is the sentence that
    prompts use to name the operators, and `replay` holds experiments to run in place of all others.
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
    ) -> None:
        if verifier not in VERIFIERS:
            raise unknown("verifier", verifier, VERIFIERS)
        size = len(equation.inputs)
        cycles = schedule_for(schedule, size)
        total = None if budget is None else budget_for(budget, size)
        if total is not None:
            cycles = scaled(cycles, total)
        if replay is not None:
            total = len(replay) if total is None else min(total, len(replay))
            cycles = filled(cycles, total)
        most = max(1 + 6 * size, sum(cycles)) if total is None else total

        self._steps: list[Step] = []
        self.notebook = Notebook(
            equation.inputs,
            equation.output,
            equation.ranges,
            cycles,
            total,
            most,
            operators,
            DEFAULTS | dict(prompts or {}),
            self._steps,
        )
        self.verifier, self.calculator = verifier, calculator
        self.max_calls = (6 * (max(most, 1 + 6 * size) + len(cycles)) + 10) * (2 if calculator else 1)
        self._world = World(equation, noise, seed)
        self._replay = None if replay is None else iter(replay)
        self._values = dict.fromkeys(equation.inputs, Fraction(0))
        self._calls = self._cut_off = self._failures = self._idle = 0
        self._ask: Ask | None = None
        self._end: End | None = None
        self._closed_by: ClosedBy | None = None
        self._moves = self._moves_of(guide)
        self._advance()

    def ask(self) -> Ask | None:
        """What the learner is asked for now; None once the episode is over."""
        return self._ask

    def answer(self, *steps: Offer, cut_off: bool = False) -> None:
        """Takes the steps of one reply. One that is of no use is recorded, and the request stands."""
        ask = self._ask
        if ask is None:
            raise InquiryError("The episode is over, so there is nothing to answer.")
        self._calls += 1
        self._cut_off += cut_off
        try:
            taken = select(steps, ask, self.notebook, self.calculator)
            self._check_progress(taken, ask, cut_off)
        except Unreadable as problem:
            self._reject(ask, "it was cut off for length; be brief" if cut_off else str(problem), cut_off)
        else:
            self._failures = 0
            for step in taken:
                # A guide that steps in with another request ends the reply there.
                if self._ask and (self._ask.kinds, self._ask.tag) == (ask.kinds, ask.tag):
                    self._take(step)
        if self._ask and self._calls >= self.max_calls - limits.CORRECTIONS_PER_STEP - 1:
            if self._calls >= self.max_calls:
                self.stop("limit")
            elif not self._closed_by:
                self._close("call_limit")

    def stop(self, why: End) -> None:
        """Ends the episode where it stands, if it is still running."""
        self._end, self._ask = self._end or why, None

    @property
    def record(self) -> Record:
        """The episode so far. It holds the hidden equation, so it is for scoring and not for the learner."""
        world = self._world
        steps = tuple(self._steps)
        return Record(
            world.equation, steps, self._end, self._closed_by, world.noise, self._calls, self._cut_off
        )

    def _check_progress(self, taken: list[LearnerStep], ask: Ask, cut_off: bool) -> None:
        last = taken[-1]
        if isinstance(last, Finish) and self._failures < limits.CORRECTIONS_PER_STEP:
            try:
                self._world.read(last.equation)
            except Unreadable as problem:
                raise Unreadable(f"the equation cannot be read: {problem}") from None
        stated = self.notebook.hypotheses
        moved_on = isinstance(last, ACTIONS) or any(
            isinstance(s, Hypothesis) and s not in stated for s in taken
        )
        self._idle = 0 if moved_on or not ask.kinds & set(ACTIONS) else self._idle + 1
        if self._idle > _IDLE_REPLIES or (self._idle and cut_off):
            raise Unreadable("it is time to take an action")

    def _reject(self, ask: Ask, problem: str, cut_off: bool) -> None:
        self._steps.append(Unusable(problem))
        self._failures += 1
        if self._failures <= limits.CORRECTIONS_PER_STEP:
            return
        self._failures = 0
        if ask.is_final:
            self.stop("cut_off" if cut_off else "format")
        elif Set in ask.kinds:
            self._close("format")
        else:
            # The step is left blank, so that a guide can count on getting what it asked for.
            self._take(Hypothesis("", ask.tag) if Hypothesis in ask.kinds else Thought("", ask.tag))

    def _take(self, step: LearnerStep) -> None:
        self._steps.append(step)
        if isinstance(step, Calculate):
            self._steps.append(Note(calculate(step.expression)))
        elif isinstance(step, Finish):
            self._closed_by = self._closed_by or "learner"
            self.stop("finished")
        else:
            self._advance()

    def _close(self, why: ClosedBy) -> None:
        """Leaves the guide, and asks for the final answer."""
        self._closed_by, self._failures = why, 0
        self._moves = iter(())
        self._ask = Ask({Finish}, self.notebook.prompt("free_finish"))

    def _moves_of(self, guide: Guide) -> Iterator[Move]:
        try:
            yield from guide(self.notebook)
        except Exception as error:
            raise GuideError(
                f"The guide failed with {type(error).__name__}: {error}{_place(error)}"
            ) from error

    def _next_move(self) -> object:
        """The episode itself stands for the end of the moves, since a faulty guide may yield None."""
        try:
            with watchdog():
                return next(self._moves, self)
        except Stuck:
            raise GuideError(
                f"The guide made no move in {limits.GUIDE_CPU_SECONDS:g} s of CPU time."
            ) from None

    def _advance(self) -> None:
        """Plays the guide's moves up to its next request."""
        for _ in range(limits.MOVES_BETWEEN_REQUESTS):
            move = self._next_move()
            if move is self:
                return self._close("guide")
            experimenting = isinstance(move, Run) or (isinstance(move, Ask) and Set in move.kinds)
            if experimenting and not self.notebook.observations_left:
                return self._close("over_budget")
            if isinstance(move, Ask) and experimenting and self._replay is not None:
                if not self.notebook.planned:
                    self._steps.append(Set(next(self._replay), "replay"))
            elif isinstance(move, Ask):
                self._ask = move
                if move.is_final:
                    self._closed_by = "guide" if self.notebook.observations_left else "budget"
                else:
                    self._closed_by = None
                return None
            else:
                self._play(move)
        return self._close("runaway_guide")

    def _play(self, move: object) -> None:
        if isinstance(move, Run):
            self._run(move)
        elif not isinstance(move, Verify | Refute):
            raise GuideError(
                f"The guide yielded {move!r}, which is not an Ask(), Run(), Verify() or Refute()."
            )
        elif self.verifier != "none" and self.notebook.hypotheses:
            claim = self.notebook.hypotheses[-1].equation
            if isinstance(move, Refute):
                self._refute(claim)
            elif self._is_news():
                self._steps.append(self._world.verdict(claim, self.verifier, self.notebook.observations))

    def _is_news(self) -> bool:
        """A second verdict with no step between would only repeat the first."""
        return not self.notebook.verdicts or self._steps[-1] is not self.notebook.verdicts[-1]

    def _run(self, move: Run) -> None:
        notebook = self.notebook
        if move.values is not None and self._replay is None:
            try:
                values = checked_values(move.values, notebook.inputs, notebook.output)
            except Unreadable as problem:
                raise GuideError(f"The guide chose an experiment that cannot be run: {problem}.") from None
            self._steps.append(Set(values, "guide"))
        elif self._replay is not None and not notebook.planned:
            self._steps.append(Set(next(self._replay), "replay"))
        planned = notebook.planned
        if planned is None:
            raise GuideError("The guide yielded Run() with no experiment chosen. Yield Ask({Set}) first.")
        self._values |= planned.values
        self._steps.append(self._world.observe(self._values, len(notebook.observations), planned.chosen_by))

    def _refute(self, claim: str) -> None:
        notebook, world = self.notebook, self._world
        seen, lead = notebook.observations, notebook.prompt("counterexample")
        may_observe = self.verifier == "truth" and notebook.observations_left and self._replay is None
        if may_observe and (new := world.counterexample(claim, len(seen))):
            self._steps += [Note(lead), new]
        elif old := first_misfit(world.equation, claim, seen, world.noise):
            note = Note(f"{lead} {show_observed(old.values, notebook.output, old.result)}")
            if self._steps[-1] != note:
                self._steps.append(note)
