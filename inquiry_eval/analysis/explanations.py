"""Writes the explanations of the scores, in plain text.

Every line that holds a model's words is indented, so that a Markdown reader too leaves it as text.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence

from inquiry_eval.analysis.diagnosis import Diagnosis, why_no_answer
from inquiry_eval.analysis.narrowing import Narrowing
from inquiry_eval.environment.record import Record
from inquiry_eval.equations.grading import Grade
from inquiry_eval.equations.syntax.numbers import show, show_observed
from inquiry_eval.equations.syntax.tree import plain
from inquiry_eval.errors import excerpt
from inquiry_eval.step_lines import written
from inquiry_eval.steps import (
    Advice,
    Hint,
    Hypothesis,
    Note,
    Observation,
    Polled,
    Set,
    Step,
    Thought,
    ToolUse,
    Unusable,
    Verdict,
)

_WIDTH = 70  # with its indent, a line then fits Inspect's viewer in a window 1,280 pixels wide
_LINE = re.compile(rf"(.{{1,{_WIDTH}}})(?: |$)|(.{{{_WIDTH}}})")
_STEP_CHARACTERS = 600  # the transcript has the rest
_REPEATED_HINT_CHARACTERS = 50
_FORMULA_CHARACTERS = 2000
_PIECES = ("Laws found", "Laws missed", "Boundaries found", "Missed, but pinned", "Missed by a guess")
_MARKS = {"claim_false": "FALSE CLAIM", "confounded": "CONFOUNDED", "calculation_wrong": "WRONG ARITHMETIC"}


def grade_explanation(record: Record, outcome: str) -> str:
    """The answer beside the truth, and the observations. `outcome` is the record's, which is slow to find."""
    equation = record.equation
    claims = {"Truth": excerpt(equation.text, _FORMULA_CHARACTERS)}
    if record.answer is None:
        summary = why_no_answer(record)
    else:
        summary = f"The answer is {outcome}."
        claims["Answer"] = excerpt(record.answer, _FORMULA_CHARACTERS)
        if outcome == Grade.UNREADABLE:
            claims["Problem"] = excerpt(equation.grade_with_reason(record.answer)[1], 200)
    rows = [
        [str(number), *(show(seen.values[name]) for name in equation.inputs), show(seen.result)]
        for number, seen in enumerate(record.observations, 1)
    ]
    header = ["#", *equation.inputs, equation.output]
    observed = _table([header, *rows]) if rows else "There were no observations."
    return f"{summary}\n\n{_named_lines(claims)}\n\n{observed}"


def timeline(record: Record, diagnosis: Diagnosis, labels: Sequence[str], faults: Mapping[str, str]) -> str:
    """The account, the terms that a wrong answer found and missed, and every step with its labels.

    `labels` and `faults` are those of the episode's `Behaviour`.
    """
    summary = f"{diagnosis.outcome.replace('_', ' ').capitalize()}. {diagnosis.account}"
    if diagnosis.narrowing:
        fitting = " that fit the free observations" if diagnosis.narrowing.free else ""
        summary += f" The family has {diagnosis.narrowing.counts[0]:,} members{fitting}."
    parts = [summary]
    if diagnosis.outcome not in ("solved", "no_answer") and any(diagnosis.terms):
        found, missed = (", ".join(map(plain, terms)) or "none" for terms in diagnosis.terms)
        parts.append(_named_lines({"Terms found": found, "Terms missed": missed}))
    if diagnosis.outcome not in ("solved", "no_answer") and any(diagnosis.pieces):
        lists = (", ".join(listed) or "none" for listed in diagnosis.pieces)
        parts.append(_named_lines(dict(zip(_PIECES, lists, strict=True))))
    steps = "\n".join(_step_lines(record, diagnosis, labels, faults)).lstrip("\n")
    parts.append(steps or "There were no steps.")
    debrief = [_described(step, record.equation.output) for step in record.debrief]
    if record.debrief_problem:
        debrief.append(f"The debrief was cut short: {record.debrief_problem}")
    if debrief:
        parts += ["Debrief", "\n".join(_wrapped(excerpt(text, _STEP_CHARACTERS), 4, 6) for text in debrief)]
    return "\n\n".join(parts)


def _step_lines(
    record: Record, diagnosis: Diagnosis, labels: Sequence[str], faults: Mapping[str, str]
) -> Iterator[str]:
    """Each step, with its labels and marks on lines of their own beneath it."""
    headings, observed = _headings(record), 0
    hints_shown: set[str] = set()
    for position, (step, label) in enumerate(zip(record.steps, labels, strict=True)):
        if position in headings:
            yield f"\n{headings[position]}\n"
        if isinstance(step, Set) and position != diagnosis.turning_point:
            continue  # the observation shows the experiment too
        text, words = _described(step, record.equation.output), label.split()
        if isinstance(step, Hint):  # a guide may give the same one before every step
            text = excerpt(text, _REPEATED_HINT_CHARACTERS) if text in hints_shown else text
            hints_shown.add(text)
        notes = [word.replace("_", " ") for word in words if word not in _MARKS]
        if "strategic" in notes:
            notes = ["strategic"]  # which is always controlled
        if (chooser := getattr(step, "chosen_by", "learner")) != "learner":
            notes.append(f"chosen by the {chooser}")
        if position in diagnosis.misfits:
            notes.append("does not fit the data")
        if isinstance(step, Observation):
            observed += 1
            text = f"{observed}. {text}"
            if diagnosis.narrowing and observed > diagnosis.narrowing.free:
                notes.append(_candidates_left(diagnosis.narrowing, observed))
        yield _wrapped(excerpt(text, _STEP_CHARACTERS), 4, 6)
        if notes:
            yield _wrapped(f"[{', '.join(notes)}]", 8, 9)
        if marks := [_MARKS[word] for word in words if word in _MARKS]:
            fault = faults.get(str(position))
            yield _wrapped(f"▲ {', '.join(marks)}" + (f": {fault}" if fault else ""), 8, 10)
        if position == diagnosis.turning_point:
            yield "        ▲ WENT WRONG HERE"


def _headings(record: Record) -> dict[int, str]:
    """The heading before each position that has one. A cycle ends with a verdict."""
    verdicts = [position for position, step in enumerate(record.steps) if isinstance(step, Verdict)]
    if not verdicts:
        return {}
    headings = {0: "Cycle 1"}
    for number, verdict in enumerate(verdicts, 2):
        goes_on = any(isinstance(step, Set | Hypothesis) for step in record.steps[verdict + 1 :])
        headings[verdict + 1] = f"Cycle {number}" if goes_on else "End"
    return headings


def _candidates_left(narrowing: Narrowing, observed: int) -> str:
    before, after = narrowing.counts[observed - 1 : observed + 1]
    left = f"{after:,} candidate{'s' * (after != 1)} left"
    if before == 1:
        return left
    return f"{left} ({narrowing.bits[observed - 1]:.1f} of {narrowing.best_bits[observed - 1]:.1f} bits)"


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
        case Hint(text, tag):
            return f"Hint ({tag}): {text}" if tag else f"Hint: {text}"
        case Unusable(problem, reply):
            return f"Unusable reply ({problem}): {reply}" if reply else f"Unusable reply: {problem}"
        case ToolUse(name, arguments, result):
            given = excerpt(json.dumps(dict(arguments), ensure_ascii=False), _STEP_CHARACTERS // 2)
            return f"Tool {name}: {given} → {result}"
        case Advice(role, _, text) if not text.strip():
            return f"NO ADVICE: the {role} returned nothing"
        case Advice(role, _, text):
            return f"Advice from the {role}: {text}"
        case Polled(answers):
            return "Polled: " + " | ".join(answers)
        case Thought(text, tag) | Hypothesis(text, tag) if text and tag:
            return written(step).replace(":", f" ({tag}):", 1)
    return written(step) or f"No {type(step).__name__} given"


def _table(rows: Sequence[Sequence[str]]) -> str:
    """Indented, aligned columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(("    " + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows)


def _named_lines(texts: Mapping[str, str]) -> str:
    """Each text after its name, aligned."""
    width = max(map(len, texts)) + 2
    return "\n".join(_wrapped(name.ljust(width) + text, 4, 4 + width) for name, text in texts.items())


def _wrapped(text: str, first_indent: int, indent: int) -> str:
    """The text in indented lines. `textwrap.fill` does the same in ten times as long."""
    lines = [words or cut for words, cut in _LINE.findall(text)] if len(text) > _WIDTH else [text]
    return " " * first_indent + f"\n{' ' * indent}".join(lines)
