"""Score explanations, in plain text. Tables are indented, so a Markdown reader too leaves them as text."""

import json
import re
from collections.abc import Sequence
from itertools import zip_longest

from inquiry_eval.analysis.diagnosis import Diagnosis, why_no_answer
from inquiry_eval.environment.record import Record
from inquiry_eval.equations.grading import Grade
from inquiry_eval.equations.syntax.numbers import show, show_observed
from inquiry_eval.equations.syntax.tree import plain
from inquiry_eval.errors import excerpt
from inquiry_eval.step_lines import written
from inquiry_eval.steps import Advice, Note, Observation, Polled, Set, Step, ToolUse, Unusable, Verdict

_COLUMN_WIDTH = 64
_LINE = re.compile(rf"(.{{1,{_COLUMN_WIDTH}}})(?: |$)|(.{{{_COLUMN_WIDTH}}})")
_STEP_CHARACTERS = 600  # the transcript has the rest
_FORMULA_CHARACTERS = 2000
_LABEL_WORDS = {"claim_false": "◀ FALSE CLAIM"}


def grade_explanation(record: Record, outcome: str) -> str:
    """The answer beside the truth, and the observations. `outcome` is the record's, which is slow to find."""
    equation = record.equation
    claims = [["Truth", excerpt(equation.text, _FORMULA_CHARACTERS)]]
    if record.answer is None:
        summary = why_no_answer(record)
    else:
        summary = f"The answer is {outcome}."
        claims.append(["Answer", excerpt(record.answer, _FORMULA_CHARACTERS)])
        if outcome == Grade.UNREADABLE:
            claims.append(["Problem", excerpt(equation.grade_with_reason(record.answer)[1], 200)])
    rows = [
        [str(number), *(show(seen.values[name]) for name in equation.inputs), show(seen.result)]
        for number, seen in enumerate(record.observations, 1)
    ]
    header = ["#", *equation.inputs, equation.output]
    observed = _table([header, *rows]) if rows else "There were no observations."
    return f"{summary}\n\n{_table(claims)}\n\n{observed}"


def timeline(record: Record, diagnosis: Diagnosis, labels: Sequence[str]) -> str:
    """The account, the terms that a wrong answer found and missed, and every step with its labels."""
    summary = f"{diagnosis.outcome.replace('_', ' ').capitalize()}. {diagnosis.account}"
    if diagnosis.narrowing:
        summary += f" The family has {diagnosis.narrowing.counts[0]:,} members."
    parts = [summary]
    if diagnosis.outcome not in ("solved", "no_answer"):
        found, missed = (", ".join(map(plain, terms)) or "none" for terms in diagnosis.terms)
        parts.append(_table([["Terms found", found], ["Terms missed", missed]]))
    parts.append(_table(_step_rows(record, diagnosis, labels)) if record.steps else "There were no steps.")
    return "\n\n".join(parts)


def _step_rows(record: Record, diagnosis: Diagnosis, labels: Sequence[str]) -> list[list[str]]:
    narrowing = diagnosis.narrowing
    rows, observed = [["Step", "Candidates left" if narrowing else "", "Label"]], 0
    for position, (step, label) in enumerate(zip(record.steps, labels, strict=True)):
        # An observation shows the experiment too.
        if isinstance(step, Set) and position != diagnosis.turning_point:
            continue
        text, left = _described(step, record.equation.output), ""
        if isinstance(step, Observation):
            observed += 1
            text = f"{observed}. {text}"
            if narrowing:
                left = f"{narrowing.counts[observed]:,}"
                if narrowing.counts[observed - 1] > 1:
                    gained, best = narrowing.bits[observed - 1], narrowing.best_bits[observed - 1]
                    left += f" ({gained:.1f} of {best:.1f} bits)"
        rows.append([excerpt(text, _STEP_CHARACTERS), left, _notes(step, position, label, diagnosis)])
    return rows


def _notes(step: Step, position: int, label: str, diagnosis: Diagnosis) -> str:
    words = label.replace("strategic controlled", "strategic").split()
    notes = [_LABEL_WORDS.get(word, word.replace("_", " ")) for word in words]
    if (chooser := getattr(step, "chosen_by", "learner")) != "learner":
        notes.append(f"chosen by the {chooser}")
    if position in diagnosis.misfits:
        notes.append("does not fit the data")
    if position == diagnosis.turning_point:
        notes.append("◀ WENT WRONG HERE")
    return ", ".join(notes)


def _described(step: Step, output: str) -> str:
    match step:
        case Observation(values, result):
            return show_observed(values, output, result)
        case Verdict(unreadable=problem) if problem:
            return "Verdict: unreadable"
        case Verdict(correct, "truth"):
            return "Verdict: right" if correct else "Verdict: wrong"
        case Verdict(correct):
            return "Verdict: fits" if correct else "Verdict: does not fit"
        case Note(text):
            return text
        case Unusable(problem, reply):
            return f"Unusable reply ({problem}): {reply}" if reply else f"Unusable reply: {problem}"
        case ToolUse(name, arguments, result):
            given = excerpt(json.dumps(dict(arguments), ensure_ascii=False), _STEP_CHARACTERS // 2)
            return f"Tool {name}: {given} → {result}"
        case Advice(role, _, text):
            return f"Advice from the {role}: {text}"
        case Polled(answers):
            return "Polled: " + " | ".join(answers)
    return written(step) or f"No {type(step).__name__} given"


def _table(rows: Sequence[Sequence[str]]) -> str:
    """Aligned columns. A long cell goes on over further lines."""
    lines: list[Sequence[str]] = []
    for row in rows:
        is_short = max(map(len, row)) <= _COLUMN_WIDTH
        lines += [row] if is_short else zip_longest(*map(_wrapped, row), fillvalue="")
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(("    " + "  ".join(map(str.ljust, line, widths))).rstrip() for line in lines)


def _wrapped(cell: str) -> list[str]:
    """Like `textwrap.wrap`, which takes ten times as long."""
    lines = [words or cut for words, cut in _LINE.findall(cell)]
    return lines[:1] + [f"  {line}" for line in lines[1:]]
