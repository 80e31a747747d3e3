"""Writes steps and requests for a learner that answers in text, or for one that calls tools."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from inquiry_eval.chat.writing.tool_calls import TOOLS, call_for
from inquiry_eval.guides.moves import ASKABLE, Ask
from inquiry_eval.guides.notebook import Notebook
from inquiry_eval.step_lines import line_of, result_of
from inquiry_eval.steps import (
    Calculate,
    Finish,
    Hypothesis,
    LearnerStep,
    Set,
    Step,
    Thought,
    ToolUse,
    Unusable,
    is_learners,
)

# A small model copies a placeholder for a formula, so the forms say in words what comes next.
_FORMS: dict[type, str] = {
    Set: "`Action: set({values})`",
    Thought: "a line that starts with `Thought:`",
    Hypothesis: "`Hypothesis: {output} =` followed by your formula",
    Finish: "`Action: finish({output} =` followed by your formula and `)`",
}
# Once a free learner has run an experiment, these stand for the forms, which would fill every request.
_SHORT_FORMS: dict[type, str] = {
    Set: "`Action: set()`",
    Thought: "`Thought:`",
    Hypothesis: "`Hypothesis:`",
    Finish: "`Action: finish()`",
}
_FORMS_IN_THE_RULES: dict[type, str] = {
    Set: "`Action: set()`, with values for the inputs in the brackets,",
    Thought: "A line that starts with `Thought:`",
    Hypothesis: "A line that starts with `Hypothesis:`",
    Calculate: "`Action: calculate()`, with the expression in the brackets,",
    ToolUse: "`Action: python`, followed by a fenced block of code,",
    Finish: "`Action: finish()`, with your equation in the brackets,",
}


@dataclass(frozen=True)
class Wording:
    notebook: Notebook
    as_calls: bool = False
    """Whether the learner's steps are tool calls."""

    def steps(self, steps: Iterable[Step]) -> str:
        return "\n".join(filter(None, map(self._line, steps)))

    def answers(self, steps: Iterable[Step]) -> str:
        """The environment's side of these steps."""
        lines = []
        for step in steps:
            if isinstance(step, ToolUse):
                lines.append(result_of(step))
            elif not is_learners(step):
                lines.append(self._line(step))
        return "\n".join(filter(None, lines))

    def correction(self, step: Unusable) -> str:
        return self.notebook.prompt("correction", problem=step.problem)

    def request(self, ask: Ask, in_full: bool = True) -> str:
        """The guide's words, then a last line that says what form the reply takes."""
        forms = [self._form(kind) for kind in ASKABLE if kind in ask.kinds]
        if len(forms) == 1:
            line = f"Reply with exactly one step:\n{forms[0]}"
        elif ask.is_final:
            line = f"You may start with {', or '.join(forms[:-1])}. End your reply with {forms[-1]}"
        elif in_full or self.as_calls:
            line = f"Reply with your next steps, each of which is one of these:\n{', or '.join(forms)}"
        else:
            short = [_SHORT_FORMS[kind] for kind in ASKABLE if kind in ask.kinds]
            line = f"Reply with your next steps:\n{', '.join(short[:-1])} or {short[-1]}"
        return "\n".join(filter(None, [f"{ask.prompt} {ask.hint}".strip(), line]))

    def form_in_the_rules(self, kind: type) -> str:
        """How the rules show a step. It names no variable, so a server can cache them between tasks."""
        return f"A call to the {tool_name(kind)}" if self.as_calls else _FORMS_IN_THE_RULES[kind]

    def _form(self, kind: type) -> str:
        if self.as_calls:
            return f"a call to the {tool_name(kind)}"
        named = {name for name, listed in self.notebook.choices.items() if not isinstance(listed, range)}
        values = ", ".join(
            f"{name}=<{'name' if name in named else 'number'}>" for name in self.notebook.inputs
        )
        return _FORMS[kind].format(values=values, output=self.notebook.output)

    def _line(self, step: Step) -> str:
        if self.as_calls and isinstance(step, LearnerStep) and is_learners(step):
            call = call_for(step)
            return f"(You call the tool {call.name} with {json.dumps(call.arguments)}.)"
        return line_of(step, self.notebook.output, self.notebook.prompt)


def tool_name(kind: type) -> str:
    return f"tool `{TOOLS[kind].name}`"


def kinds_asked_for(request: str) -> frozenset[type]:
    """Reads the kinds of step back from the text of a request, for the reference learners."""
    forms = request.rstrip().rpartition("\n")[2]
    starts = {kind: form.rstrip(")`") for kind, form in _SHORT_FORMS.items()}
    return frozenset(kind for kind in ASKABLE if starts[kind] in forms or tool_name(kind) in forms)
