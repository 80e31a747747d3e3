"""Writes steps and requests as text."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from inquiry_eval.chat.tool_calls import TOOLS, call_for
from inquiry_eval.equations.numbers import show_exactly, show_observed
from inquiry_eval.guides.moves import ASKABLE, Ask, Notebook
from inquiry_eval.steps import (
    Calculate,
    Finish,
    Hypothesis,
    LearnerStep,
    Note,
    Observation,
    Set,
    Step,
    Thought,
    Unusable,
    Verdict,
    is_learners,
)


def written(step: LearnerStep) -> str:
    """A learner's step as a line of text. A step that was left blank has none."""
    match step:
        case Set(values, chosen_by):
            listed = ", ".join(f"{name}={show_exactly(value)}" for name, value in values.items())
            return f"{'Action' if chosen_by == 'learner' else 'Experiment'}: set({listed})"
        case Thought(text):
            return text and f"Thought: {text}"
        case Hypothesis(equation):
            return equation and f"Hypothesis: {equation}"
        case Finish(equation):
            return f"Action: finish({equation})"
        case Calculate(expression):
            return f"Action: calculate({expression})"


@dataclass(frozen=True)
class Wording:
    notebook: Notebook
    as_calls: bool = False
    """Whether actions and hypotheses are tool calls."""

    def steps(self, steps: Iterable[Step]) -> str:
        return "\n".join(line for step in steps if (line := self.step(step)))

    def step(self, step: Step) -> str:
        if self.as_calls and type(step) in TOOLS and is_learners(step):
            call = call_for(step)
            return f"(You call the tool {call.name} with {json.dumps(call.arguments)}.)"
        match step:
            case Observation(values, result):
                return "Observation: " + show_observed(values, self.notebook.output, result)
            case Verdict():
                return "Verdict: " + self._verdict(step)
            case Note(text):
                return text
            case Unusable():
                return ""
        return written(step)

    def correction(self, step: Unusable) -> str:
        return self.notebook.prompt("correction", problem=step.problem)

    def request(self, ask: Ask) -> str:
        """The guide's words, then a last line that says what form the reply takes."""
        forms = [self.form(kind) for kind in ASKABLE if kind in ask.kinds]
        if len(forms) == 1:
            line = f"Reply with exactly one step, in this form:\n{forms[0]}"
        elif ask.is_final:
            line = f"You may start with {' or '.join(forms[:-1])}. End your reply with {forms[-1]}"
        else:
            line = f"Reply with your next steps, each in one of these forms:\n{' or '.join(forms)}"
        return "\n".join(filter(None, [f"{ask.prompt} {ask.hint}".strip(), line]))

    def form(self, kind: type, general: bool = False) -> str:
        """How a kind of step is written: with this task's names or, for the rules, in general."""
        if self.as_calls and kind in TOOLS:
            return f"a call to the tool `{TOOLS[kind][0]}`"
        equation = f"{'<output>' if general else self.notebook.output} = <formula>"
        values = (
            "<input>=<number>, ..." if general else ", ".join(f"{n}=<number>" for n in self.notebook.inputs)
        )
        forms: dict[type, str] = {
            Set: f"Action: set({values})",
            Thought: "Thought: <text>",
            Hypothesis: f"Hypothesis: {equation}",
            Calculate: "Action: calculate(<expression>)",
            Finish: f"Action: finish({equation})",
        }
        return f"`{forms[kind]}`"

    def _verdict(self, verdict: Verdict) -> str:
        if verdict.unreadable:
            return self.notebook.prompt("verdict_unreadable", problem=verdict.unreadable)
        if verdict.basis == "data":
            return self.notebook.prompt("verdict_fits" if verdict.correct else "verdict_misfits")
        return self.notebook.prompt("verdict_true" if verdict.correct else "verdict_false")
