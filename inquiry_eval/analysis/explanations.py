"""Score explanations, in plain text. Tables are indented, so a Markdown reader too leaves them as text."""

from collections.abc import Sequence

from inquiry_eval.analysis.diagnosis import Diagnosis
from inquiry_eval.chat.wording import written
from inquiry_eval.environment.record import Record
from inquiry_eval.equations.numbers import show, show_observed
from inquiry_eval.errors import excerpt
from inquiry_eval.steps import Note, Observation, Set, Step, Unusable, Verdict

_STEP_WIDTH = 56
_ENDS = {
    "format": "no reply held a usable finish action",
    "cut_off": "the replies were cut off at the token limit",
    "context": "the model's context was full",
    "limit": "a limit was reached",
    "error": "there was an error",
}


def grade_explanation(record: Record) -> str:
    equation = record.equation
    claims = [["Truth", excerpt(equation.text, 2000)]]
    if record.answer is None:
        summary = f"There is no answer, because {_ENDS.get(record.end or '', 'the episode did not end')}."
    else:
        grade, problem = equation.grade_with_reason(record.answer)
        summary = f"The answer is {grade}."
        claims.append(["Answer", excerpt(record.answer, 300)])
        claims += [["Problem", excerpt(problem, 200)]] if problem else []
    rows = [
        [str(number), *(show(seen.values[name]) for name in equation.inputs), show(seen.result)]
        for number, seen in enumerate(record.observations, 1)
    ]
    header = ["#", *equation.inputs, equation.output]
    observed = _table([header, *rows]) if rows else "There were no observations."
    return f"{summary}\n\n{_table(claims)}\n\n{observed}"


def timeline(record: Record, diagnosis: Diagnosis, labels: Sequence[str]) -> str:
    narrowing = diagnosis.narrowing
    rows, observed = [], 0
    for position, (step, label) in enumerate(zip(record.steps, labels, strict=True)):
        # An observation shows the experiment too.
        if isinstance(step, Set) and position != diagnosis.turning_point:
            continue
        notes = [label.replace("strategic controlled", "strategic").replace(" ", ", ").replace("_", " ")]
        left = ""
        if isinstance(step, Observation):
            observed += 1
            notes += [f"chosen by the {step.chosen_by}"] * (step.chosen_by != "learner")
            if narrowing:
                left = f"{narrowing.counts[observed]:,}"
                if narrowing.counts[observed - 1] > 1:
                    gained, best = narrowing.bits[observed - 1], narrowing.best_bits[observed - 1]
                    left += f" ({gained:.1f} of {best:.1f} bits)"
        notes += ["does not fit the data"] * (position in diagnosis.misfits)
        notes += ["◀ WENT WRONG HERE"] * (position == diagnosis.turning_point)
        rows.append([_described(step, record, observed), left, ", ".join(filter(None, notes))])
    start = f" The family has {narrowing.counts[0]:,} members." if narrowing else ""
    steps = _table([["Step", "Candidates left", "Label"], *rows]) if rows else "There were no steps."
    return f"{diagnosis.outcome.replace('_', ' ').capitalize()}. {diagnosis.account}{start}\n\n{steps}"


def _described(step: Step, record: Record, observed: int) -> str:
    match step:
        case Observation(values, result):
            return excerpt(f"{observed}. {show_observed(values, record.equation.output, result)}", 200)
        case Verdict(correct, basis, unreadable):
            words = ("wrong", "right") if basis == "truth" else ("does not fit", "fits")
            return f"Verdict: {'unreadable' if unreadable else words[correct]}"
        case Note(text):
            return excerpt(text, _STEP_WIDTH)
        case Unusable(problem):
            return excerpt(f"Unusable reply: {problem}", _STEP_WIDTH)
    kind, _, text = written(step).partition(": ")
    return excerpt(f"{kind}: {text}", _STEP_WIDTH) if text else f"No {type(step).__name__} given"


def _table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(("    " + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows)
