"""Score explanations, in Markdown. A model's text appears only inside code spans, so it stays text."""

from collections.abc import Iterable, Sequence

from inquiry_eval.analysis.diagnosis import Diagnosis
from inquiry_eval.episode.record import Record
from inquiry_eval.equations.numbers import show, show_observed
from inquiry_eval.errors import excerpt
from inquiry_eval.protocols.wording import written
from inquiry_eval.steps import Note, Observation, Set, Step, Unusable, Verdict

_ENDS = {
    "format": "no reply held a usable finish action",
    "cut_off": "the replies were cut off at the token limit",
    "context": "the model's context was full",
    "limit": "a limit was reached",
    "error": "there was an error",
}


def grade_explanation(record: Record) -> str:
    equation = record.equation
    if record.answer is None:
        answer = f"none, because {_ENDS.get(record.end or '', 'the episode did not end')}"
    else:
        grade, problem = equation.grade_with_reason(record.answer)
        answer = f"{code(record.answer, 300)} is {grade}" + (f": {code(problem, 200)}" if problem else "")
    names = [*equation.inputs, equation.output]
    rows = (
        [str(number), *(show(seen.values[name]) for name in equation.inputs), show(seen.result)]
        for number, seen in enumerate(record.observations, 1)
    )
    observed = (
        _table(["#", *map(code, names)], rows) if record.observations else "There were no observations."
    )
    return f"**Truth:** {code(equation.text, 2000)}\n\n**Answer:** {answer}\n\n{observed}"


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
        notes += ["**⚠ went wrong here**"] * (position == diagnosis.turning_point)
        rows.append([_described(step, record, observed), ", ".join(filter(None, notes)), left])
    start = f" The family has {narrowing.counts[0]:,} members." if narrowing else ""
    steps = _table(["Step", "Label", "Candidates left"], rows) if rows else "There were no steps."
    return f"**{diagnosis.outcome.replace('_', ' ').capitalize()}.** {diagnosis.account}{start}\n\n{steps}"


def code(text: str, length: int = 110) -> str:
    """Backticks would end the span and bars the table cell, so each becomes its look-alike."""
    return f"`{excerpt(text, length).replace('`', 'ˋ').replace('|', '∣') or ' '}`"


def _described(step: Step, record: Record, observed: int) -> str:
    match step:
        case Observation(values, result):
            return f"**{observed}** {code(show_observed(values, record.equation.output, result), 200)}"
        case Verdict(correct, basis, unreadable):
            words = ("wrong", "right") if basis == "truth" else ("does not fit", "fits")
            return f"Verdict: {'unreadable' if unreadable else words[correct]}"
        case Note(text):
            return code(text)
        case Unusable(problem):
            return f"Unusable reply: {code(problem)}"
    kind, _, text = written(step).partition(": ")
    return f"{kind}: {code(text)}" if text else f"No {type(step).__name__} given"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
