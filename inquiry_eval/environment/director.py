"""Plays a guide's moves against the hidden equation, up to the next thing that someone else must answer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from traceback import extract_tb
from types import GeneratorType
from typing import Literal

from inquiry_eval import limits
from inquiry_eval.environment.apparatus import Apparatus
from inquiry_eval.environment.record import ClosedBy
from inquiry_eval.equations.numeric.evaluation import Point
from inquiry_eval.equations.syntax.numbers import show_observed
from inquiry_eval.errors import InquiryError, Unreadable
from inquiry_eval.guides.moves import Ask, Consult, Move, Poll, Refute, Run, Submit, Tell, Verify
from inquiry_eval.guides.notebook import Guide, Notebook
from inquiry_eval.steps import Finish, Hypothesis, Note, Set, Step, Thought, Verdict

Verifier = Literal["truth", "data", "none"]
VERIFIERS = ("truth", "data", "none")

_PACKAGE = Path(__file__).parents[1]
_Yield = tuple[int, ...]
"""Tells one `yield` in a guide's source from the others."""


class GuideError(InquiryError):
    """A guide raised an exception, or made a move that cannot be played."""


class Director:
    """Plays the moves that need no one else, and adds what comes of them to `steps`, the notebook's list."""

    def __init__(
        self,
        guide: Guide,
        notebook: Notebook,
        steps: list[Step],
        apparatus: Apparatus,
        verifier: Verifier,
        max_verdicts: int,
        replay: Sequence[Point] | None,
    ) -> None:
        self._notebook, self._steps, self._apparatus = notebook, steps, apparatus
        self._verifier, self.max_verdicts = verifier, max_verdicts
        self._replay = None if replay is None else iter(replay)
        self._asked_to_finish = False
        self._moves = _checked_moves(guide, notebook)
        self._yields_played: set[_Yield] = set()
        self.values = dict.fromkeys(notebook.inputs, Fraction(0))
        """Where the inputs stand."""

    def advance(self, tell: Callable[[Tell], None]) -> Ask | Consult | Poll | Finish | ClosedBy:
        """The guide's next request, or the answer that it submits, or why it can go no further."""
        is_debrief = self._notebook.finished
        for _ in range(limits.MOVES_BETWEEN_REQUESTS):
            move, where = next(self._moves, (None, ()))
            if move is None or (is_debrief and not self._belongs_in_a_debrief(move, where)):
                return "guide"
            if not is_debrief:
                self._yields_played.add(where)
            is_experiment = isinstance(move, Run) or (isinstance(move, Ask) and Set in move.kinds)
            if is_experiment and not self._notebook.observations_left:
                return "over_budget"
            match move:
                case Ask() if is_experiment and self._replay is not None:
                    self._plan_from(self._replay)
                case Ask():
                    self._asked_to_finish = move.is_final or (is_debrief and self._asked_to_finish)
                    return move
                case Consult() | Poll():
                    return move
                case Tell():
                    tell(move)
                case Submit(Thought(text, tag)):
                    self._steps.append(Thought(text, tag or "worked", "guide"))
                case Submit(Finish() as answer):
                    self._asked_to_finish = True
                    return replace(answer, chosen_by="guide")
                case Submit(Hypothesis() as hypothesis):
                    self._steps.append(replace(hypothesis, chosen_by="guide"))
                case Run():
                    self._run(move)
                case Verify(most) if self._can_judge():
                    self.max_verdicts = self.max_verdicts if most is None else min(most, self.max_verdicts)
                    self._verify()
                case Refute() if self._can_judge():
                    self._refute()
        return "runaway_guide"

    def _belongs_in_a_debrief(self, move: Move, where: _Yield) -> bool:
        """Whether a move can be played after the final answer.

        A guide that goes on with the inquiry, since the learner finished early or its loop has no end, is
        simply left there. A move that can never be played is the guide's mistake, and raises `GuideError`.
        """
        if isinstance(move, Tell | Consult | Poll) or (isinstance(move, Ask) and move.kinds == {Thought}):
            return True
        if isinstance(move, Submit) and isinstance(move.step, Thought):
            return True
        is_looping = where in self._yields_played or (isinstance(move, Ask) and Finish in move.kinds)
        if self._asked_to_finish and not is_looping:
            raise GuideError(
                f"The guide yielded {type(move).__name__} after the final answer, where it is never played. "
                "A debrief may tell, consult, poll, and ask for Thoughts."
            )
        return False

    def _can_judge(self) -> bool:
        return self._verifier != "none" and bool(self._notebook.hypotheses)

    def _plan_from(self, replay: Iterator[Point]) -> None:
        if not self._notebook.planned:
            self._steps.append(Set(next(replay), "replay"))

    def _run(self, move: Run) -> None:
        if self._replay is not None:
            self._plan_from(self._replay)
        elif move.values is not None:
            try:
                self._steps.append(Set(self._apparatus.checked(move.values, self.values), "guide"))
            except Unreadable as problem:
                raise GuideError(f"The guide chose an experiment that cannot be run: {problem}.") from None
        planned = self._notebook.planned
        if planned is None:
            raise GuideError("The guide yielded Run() with no experiment chosen. Yield Ask({Set}) first.")
        self.values |= planned.values
        number = len(self._notebook.observations)
        self._steps.append(self._apparatus.observe(self.values, number, planned.chosen_by))

    def _verify(self) -> None:
        notebook = self._notebook
        if isinstance(self._steps[-1], Verdict):
            return  # a second verdict with no step between would only repeat the first
        if sum(not verdict.unreadable for verdict in notebook.verdicts) < self.max_verdicts:
            basis: Literal["truth", "data"] = "data" if self._verifier == "data" else "truth"
            claim = notebook.hypotheses[-1].equation
            self._steps.append(self._apparatus.verdict(claim, basis, notebook.observations))
        elif (note := Note(notebook.prompt("no_verdicts_left"))) not in self._steps:
            self._steps.append(note)

    def _refute(self) -> None:
        notebook, apparatus = self._notebook, self._apparatus
        claim, seen = notebook.hypotheses[-1].equation, notebook.observations
        lead = notebook.prompt("counterexample")
        may_observe = self._verifier == "truth" and notebook.observations_left and self._replay is None
        if may_observe and (new := apparatus.counterexample(claim, len(seen))):
            self._steps += [Note(lead), new]
        elif old := apparatus.first_misfit(claim, seen):
            note = Note(f"{lead} {show_observed(old.values, notebook.output, old.result)}")
            if self._steps[-1] != note:
                self._steps.append(note)


def _checked_moves(guide: Guide, notebook: Notebook) -> Iterator[tuple[Move, _Yield]]:
    try:
        for move in (moves := guide(notebook)):
            if not isinstance(move, Move):
                raise GuideError(
                    f"The guide yielded {move!r}, which is not an Ask(), a Run() or another move."
                )
            yield move, _paused_at(moves)
    except GuideError:
        raise
    except Exception as error:
        raise GuideError(f"The guide failed with {type(error).__name__}: {error}{_place(error)}") from error


def _paused_at(moves: object) -> _Yield:
    if isinstance(moves, GeneratorType) and moves.gi_frame:
        return moves.gi_frame.f_lasti, *_paused_at(moves.gi_yieldfrom)
    return ()


def _place(error: Exception) -> str:
    """Names the deepest line of the traceback that is outside this package."""
    frames = [one for one in extract_tb(error.__traceback__) if _PACKAGE not in Path(one.filename).parents]
    return f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
