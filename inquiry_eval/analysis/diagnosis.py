"""Why an episode came out as it did. docs/scores.md defines every key."""

from dataclasses import dataclass
from itertools import pairwise
from math import nan
from statistics import fmean

from inquiry_eval.analysis.behaviour import share
from inquiry_eval.analysis.hypotheses import same_claim
from inquiry_eval.analysis.narrowing import Narrowing, narrowing_of
from inquiry_eval.environment.record import Record
from inquiry_eval.equations.answers import read_answer, readable
from inquiry_eval.equations.evaluation import measure
from inquiry_eval.equations.fitting import fits
from inquiry_eval.equations.grading import Grade
from inquiry_eval.equations.numbers import show, show_observed
from inquiry_eval.equations.tree import Expression, plain
from inquiry_eval.steps import Finish, Hypothesis, Observation, Verdict

OUTCOMES = ("solved", "no_answer", "abandoned", "contradicts_data", "underdetermined", "outside_family")
FITS_DATA = "fits_data"  # stands for the last two where no family is known

_WHY_NO_ANSWER = {
    "format": "no reply gave a readable final equation",
    "cut_off": "its replies were cut off at the token limit",
    "limit": "it ran into a limit",
}


@dataclass(frozen=True)
class Diagnosis:
    outcome: str
    reason: str
    """For no_answer: format, cut_off or limit."""
    account: str
    """The outcome in a sentence. It holds no text of the model's."""
    turning_point: int | None
    """The position of the step at which things went wrong."""
    narrowing: Narrowing | None
    misfits: set[int]
    """The positions of the hypotheses that did not fit the data when stated."""
    values: dict[str, float]


@dataclass(frozen=True)
class _Claim:
    """A readable hypothesis or final answer."""

    position: int
    expression: Expression
    is_true: bool
    refuted_at: int | None
    """The position of the first observation in the whole episode that it fails on."""
    is_final: bool


def diagnose(record: Record) -> Diagnosis:
    claims, narrowing = _claims(record), narrowing_of(record)
    hypotheses = [claim for claim in claims if not claim.is_final]
    misfits = {
        one.position for one in hypotheses if one.refuted_at is not None and one.refuted_at < one.position
    }
    outcome, reason, account, turning_point = _outcome(record, claims, narrowing)

    values: dict[str, float] = {key: int(key == outcome) for key in OUTCOMES}
    if narrowing is None:
        values |= {"underdetermined": nan, "outside_family": nan}
    values |= _information(narrowing)
    values |= {
        "hypotheses_fit": share(one.position not in misfits for one in hypotheses),
        "kept_refuted": share(_kept_when_refuted(record, claims)),
        "solved_cycle": _solved_cycle(record, claims) if outcome == "solved" else nan,
    }
    return Diagnosis(outcome, reason, account, turning_point, narrowing, misfits, values)


def _claims(record: Record) -> list[_Claim]:
    equation = record.equation
    seen = [(at, step) for at, step in enumerate(record.steps) if isinstance(step, Observation)]
    known: dict[Expression, tuple[Grade, int | None]] = {}
    claims = []
    for position, step in enumerate(record.steps):
        if not (isinstance(step, Finish) or (isinstance(step, Hypothesis) and not step.tag)):
            continue
        expression = readable(step.equation, equation.inputs, equation.output)
        if expression is None:
            continue
        if expression not in known:
            grade = equation.grade(step.equation)
            misfits = (at for at, one in seen if not fits(expression, one.values, one.result, record.noise))
            known[expression] = grade, next(misfits, None) if grade is Grade.INCORRECT else None
        grade, refuted_at = known[expression]
        if grade is not Grade.UNREADABLE:
            claims.append(
                _Claim(position, expression, grade is Grade.CORRECT, refuted_at, isinstance(step, Finish))
            )
    return claims


def _outcome(
    record: Record, claims: list[_Claim], narrowing: Narrowing | None
) -> tuple[str, str, str, int | None]:
    if not claims or not claims[-1].is_final:
        reason = {"finished": "format", "format": "format", "cut_off": "cut_off"}.get(
            record.end or "", "limit"
        )
        detail = "the context was full" if record.end == "context" else _WHY_NO_ANSWER[reason]
        return "no_answer", reason, f"There is no answer ({reason}): {detail}.", len(record.steps) - 1
    final, equation = claims[-1], record.equation
    if final.is_true:
        return "solved", "", "The answer is the true equation.", None
    if truths := [index for index, claim in enumerate(claims) if claim.is_true]:
        account = "It stated the true equation, and then finished with another."
        return "abandoned", "", account, claims[truths[-1] + 1].position
    if final.refuted_at is not None:
        seen = record.steps[final.refuted_at]
        assert isinstance(seen, Observation)
        predicted = show(
            measure(read_answer(record.answer or "", equation.inputs, equation.output), seen.values)
        )
        quoted = show_observed(seen.values, equation.output, seen.result)
        account = f"The answer gives {predicted} where it had observed `{quoted}`."
        stated = next(claim.position for claim in claims if same_claim(claim.expression, final.expression))
        return "contradicts_data", "", account, max(stated, final.refuted_at)
    if narrowing is None:
        return (
            FITS_DATA,
            "",
            "The answer fits every observation. With no family to search, no more is known.",
            final.position,
        )
    if narrowing.counts[-1] > 1:
        rival = next(plain(member) for member in narrowing.rivals if member != equation.expression)
        account = (
            f"The answer fits, but so do {narrowing.counts[-1]} members of the family, such as `{rival}`."
        )
        return "underdetermined", "", account, final.position
    account = "The answer fits, but lies outside the family, within which the data had singled out the truth."
    return "outside_family", "", account, final.position


def _information(narrowing: Narrowing | None) -> dict[str, float]:
    values = dict.fromkeys(
        ("knowable_after", "candidates_left", "bits_gained", "bits_available", "bits_ratio"), nan
    )
    if narrowing:
        counts = narrowing.counts
        values |= {"knowable_after": counts.index(1) if 1 in counts else nan, "candidates_left": counts[-1]}
        # Once one candidate is left there is nothing to gain, so later experiments do not count.
        if useful := [
            pair
            for pair, left in zip(zip(narrowing.bits, narrowing.best_bits, strict=True), counts, strict=False)
            if left > 1
        ]:
            gained, available = (fmean(column) for column in zip(*useful, strict=True))
            values |= {"bits_gained": gained, "bits_available": available}
            values["bits_ratio"] = gained / available if available else nan
    return values


def _kept_when_refuted(record: Record, claims: list[_Claim]) -> list[bool]:
    """For each claim that follows a hypothesis refuted by then, whether it is that hypothesis again."""
    kept = []
    for earlier, later in pairwise(claims):
        between = record.steps[earlier.position + 1 : later.position]
        verdict = next((step for step in between if isinstance(step, Verdict | Hypothesis)), None)
        rejected = isinstance(verdict, Verdict) and not verdict.correct
        if rejected or (earlier.refuted_at is not None and earlier.refuted_at < later.position):
            kept.append(same_claim(later.expression, earlier.expression))
    return kept


def _solved_cycle(record: Record, claims: list[_Claim]) -> int:
    first = next(claim.position for claim in claims if claim.is_true)
    return 1 + sum(isinstance(step, Hypothesis) and not step.tag for step in record.steps[:first])
