"""Why an episode came out as it did. docs/scores.md defines every key."""

from dataclasses import dataclass
from itertools import pairwise, takewhile
from math import nan
from statistics import fmean
from typing import NamedTuple

from inquiry_eval.analysis.behaviour import share
from inquiry_eval.analysis.narrowing import Narrowing, narrowing_of
from inquiry_eval.analysis.partial_credit import Terms, compare_terms, prediction, terms_of
from inquiry_eval.environment.record import Record
from inquiry_eval.equations.answers.reading import readable
from inquiry_eval.equations.grading import Grade
from inquiry_eval.equations.numeric.fitting import allowing
from inquiry_eval.equations.syntax.tree import Expression, plain
from inquiry_eval.equations.world import Pieces
from inquiry_eval.errors import excerpt
from inquiry_eval.evidence.hypotheses import first_misfit, refutation, same_formula
from inquiry_eval.steps import Finish, Hypothesis, Observation, Unusable, Verdict, is_learners

OUTCOMES = (
    "solved",
    "no_answer",
    "abandoned",
    "guessed",
    "contradicts_data",
    "underdetermined",
    "outside_family",
    "fits_data",  # stands for the two before it where no family is known
)

_NAMED = 3  # boundaries of each kind in an account; the timeline has them all

# For each way to end without an answer: the `reason` in the metadata, and its words.
_WITHOUT_ANSWER = {
    "finished": ("format", "the final equation could not be read"),
    "format": ("format", "no reply gave a readable final equation"),
    "cut_off": ("cut_off", "the replies were cut off at the token limit"),
    "context": ("limit", "the model's context was full"),
    "limit": ("limit", "a limit was reached"),
    "stopped": ("stopped", "the agent stopped without finishing"),
    "error": ("error", "there was an error"),
    None: ("limit", "the episode did not end"),
}


@dataclass(frozen=True)
class Diagnosis:
    """An episode's diagnosis score, and what the timeline shows of it."""

    outcome: str
    reason: str
    """For no_answer: format, cut_off, limit, stopped or error."""
    account: str
    """The outcome in a sentence or two. It holds no text of the model's, and stays under 1 KB."""
    turning_point: int | None
    """The position of the step at which things went wrong."""
    narrowing: Narrowing | None
    misfits: set[int]
    """The positions of the hypotheses that did not fit the data when stated."""
    terms: Terms
    pieces: Pieces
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
    is_learners: bool

    def refuted_before(self, position: int) -> bool:
        return self.refuted_at is not None and self.refuted_at < position


class _Cause(NamedTuple):
    """The fields of `Diagnosis` that depend on the outcome."""

    outcome: str
    account: str
    turning_point: int | None = None
    reason: str = ""


def diagnose(record: Record) -> Diagnosis:
    """Finds the episode's outcome, the step where it went wrong, and how it used its evidence."""
    claims, narrowing = _claims(record), narrowing_of(record)
    final = claims[-1] if claims and claims[-1].is_final else None
    hypotheses = [claim for claim in claims if not claim.is_final]
    misfits = {one.position for one in hypotheses if one.refuted_before(one.position)}

    solved_cycle = solved_early = nan
    if final is None:
        cause, terms = _no_answer(record), Terms([], terms_of(record.equation))
    elif final.is_true:
        before = record.steps[: next(claim.position for claim in claims if claim.is_true)]
        solved_cycle = 1 + sum(isinstance(step, Hypothesis) and not step.tag for step in before)
        account = "The answer is the true equation."
        if narrowing:
            left = narrowing.counts[sum(isinstance(step, Observation) for step in before)]
            solved_early = int(left > 1)
            if solved_early:
                account += (
                    f" It was first stated before the data had singled it out: {left:,} members of the "
                    "family still fitted."
                )
        cause, terms = _Cause("solved", account), Terms(terms_of(record.equation), [])
    else:
        cause = _wrong_answer(record, claims, narrowing)
        terms = compare_terms(record.equation, final.expression)

    answer = (record.equation.formula if final.is_true else final.expression) if final else None
    pieces = record.equation.pieces(answer, [seen.values for seen in record.experiments])
    if final and not final.is_true:
        cause = cause._replace(account=cause.account + _in_words(pieces))

    causes: dict[str, float] = {key: int(key == cause.outcome) for key in OUTCOMES}
    causes |= dict.fromkeys(["fits_data"] if narrowing else ["underdetermined", "outside_family"], nan)
    values = {
        **causes,
        **_information(narrowing),
        "hypotheses_fit": share(one.position not in misfits for one in hypotheses if one.is_learners),
        "kept_refuted": share(_kept_when_refuted(record, claims)),
        "solved_cycle": solved_cycle,
        "solved_early": solved_early,
        "prediction": prediction(record.equation, record.answer),
        "terms_found": terms.share,
        **_shares(pieces),
    }
    return Diagnosis(
        cause.outcome,
        cause.reason,
        cause.account,
        cause.turning_point,
        narrowing,
        misfits,
        terms,
        pieces,
        values,
    )


def why_no_answer(record: Record) -> str:
    """A sentence on an episode that ended without a readable answer."""
    words = _WITHOUT_ANSWER[record.end][1]
    if record.end == "limit" and record.limit:
        words = f"the {record.limit.removesuffix('s')} limit was reached"
    return f"There is no answer, because {words}."


def _claims(record: Record) -> list[_Claim]:
    """Each readable hypothesis and final answer, graded and checked against all the observations."""
    equation = record.equation
    known: dict[Expression, tuple[Grade, int | None]] = {}
    claims = []
    for position, step in enumerate(record.steps):
        if not (isinstance(step, Finish) or (isinstance(step, Hypothesis) and not step.tag)):
            continue
        expression = readable(step.equation, equation.inputs, equation.output)
        if expression is None:
            continue
        if expression not in known:
            grade = record.grade(step.equation)
            known[expression] = grade, _refuted_at(record, expression) if grade is Grade.INCORRECT else None
        grade, refuted_at = known[expression]
        if grade is not Grade.UNREADABLE:
            is_true, is_final = grade is Grade.CORRECT, isinstance(step, Finish)
            claims.append(_Claim(position, expression, is_true, refuted_at, is_final, is_learners(step)))
    return claims


def _refuted_at(record: Record, expression: Expression) -> int | None:
    """The position of the first observation that refutes the expression."""
    equation = record.equation
    seen = first_misfit(
        expression,
        record.steps,
        equation.inputs,
        equation.output,
        allowing(record.noise, equation.tolerance),
        equation.digits,
    )
    return next((position for position, step in enumerate(record.steps) if step is seen), None)


def _no_answer(record: Record) -> _Cause:
    """Things went wrong at the first of the failed tries that end the episode, or else at its last step."""
    first_failure = len(record.steps)
    while first_failure and isinstance(record.steps[first_failure - 1], Unusable | Finish):
        first_failure -= 1
    turning_point = min(first_failure, len(record.steps) - 1) if record.steps else None
    return _Cause("no_answer", why_no_answer(record), turning_point, _WITHOUT_ANSWER[record.end][0])


def _wrong_answer(record: Record, claims: list[_Claim], narrowing: Narrowing | None) -> _Cause:
    final, equation = claims[-1], record.equation
    if truths := [index for index, claim in enumerate(claims) if claim.is_true]:
        account = "It stated the true equation, and then finished with another."
        return _Cause("abandoned", account, claims[truths[-1] + 1].position)

    if final.refuted_at is not None:
        seen = record.steps[final.refuted_at]
        assert isinstance(seen, Observation)
        account = f"The answer {refutation(final.expression, seen, equation.output, equation.digits)}."
        # It went wrong where it took up this answer for good, with the refuting observation before it.
        held = takewhile(
            lambda claim: (
                claim.refuted_before(claim.position) and same_formula(claim.expression, final.expression)
            ),
            reversed(claims),
        )
        return _Cause("contradicts_data", account, min(claim.position for claim in (final, *held)))

    if not record.experiments:
        return _Cause("guessed", "The answer is a guess: no experiment was run.", final.position)
    if narrowing is None:
        account = "The answer fits every observation, but is not the true equation."
        return _Cause("fits_data", account, final.position)
    if narrowing.counts[-1] == 1:
        account = (
            "The answer fits, but lies outside the family, within which the data had singled out the truth."
        )
        return _Cause("outside_family", account, final.position)
    others = [member for member in narrowing.rivals if not same_formula(member, final.expression)]
    rival = next((member for member in others if member != equation.formula), narrowing.rivals[0])
    account = (
        f"The answer fits, but the data left {narrowing.counts[-1]:,} members of the family, "
        f"such as `{excerpt(plain(rival), 300)}`."
    )
    return _Cause("underdetermined", account, final.position)


def _information(narrowing: Narrowing | None) -> dict[str, float]:
    """The keys on how fast the candidates fell."""
    values = dict.fromkeys(
        ("knowable_after", "candidates_left", "bits_gained", "bits_available", "bits_ratio"), nan
    )
    if narrowing is None:
        return values
    counts, bits, best_bits = (
        listed[narrowing.free :] for listed in (narrowing.counts, narrowing.bits, narrowing.best_bits)
    )
    values["candidates_left"] = counts[-1]
    if 1 in counts:
        values["knowable_after"] = counts.index(1)
    # Once one candidate is left there is nothing to gain, so later experiments do not count.
    if useful := sum(left > 1 for left in counts[:-1]):
        gained, available = fmean(bits[:useful]), fmean(best_bits[:useful])
        values |= {"bits_gained": gained, "bits_available": available}
        values["bits_ratio"] = gained / available if available else nan
    return values


def _shares(pieces: Pieces) -> dict[str, float]:
    """The keys on laws and boundaries."""
    laws, missed_laws, found, pinned, still_open = map(len, pieces)
    return {
        "laws_found": share([True] * laws + [False] * missed_laws),
        "boundaries_found": share([True] * found + [False] * (pinned + still_open)),
        "boundaries_guessed": share([True] * still_open + [False] * pinned),
    }


def _in_words(pieces: Pieces) -> str:
    """What a wrong answer found of the laws and boundaries, as sentences to add to the account."""
    laws, missed_laws, found, pinned, still_open = map(len, pieces)
    if not any(pieces):
        return ""
    text = f" It has {laws} of {laws + missed_laws} laws"
    text += f", and {found} of {found + pinned + still_open} boundaries."
    for lead, missed in (
        ("Missed, though the data had pinned it down", pieces.boundaries_pinned),
        ("Missed where the data left it a guess", pieces.boundaries_open),
    ):
        if missed:
            more = f" and {len(missed) - _NAMED} more" if len(missed) > _NAMED else ""
            text += f" {lead}: {', '.join(f'`{one}`' for one in missed[:_NAMED])}{more}."
    return text


def _kept_when_refuted(record: Record, claims: list[_Claim]) -> list[bool]:
    """For each claim of the learner's that follows a hypothesis refuted by then, whether it is that again."""
    kept = []
    for earlier, later in pairwise(claims):
        between = record.steps[earlier.position + 1 : later.position]
        verdict = next((step for step in between if isinstance(step, Verdict | Hypothesis)), None)
        rejected = isinstance(verdict, Verdict) and not verdict.correct
        if later.is_learners and (rejected or earlier.refuted_before(later.position)):
            kept.append(same_formula(later.expression, earlier.expression))
    return kept
