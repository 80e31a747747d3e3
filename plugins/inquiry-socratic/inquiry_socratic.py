"""Use with: inspect eval inquiry_eval/inquiry -T guide=socratic --model MODEL --model-role tutor=MODEL"""

from collections.abc import Iterator
from dataclasses import replace

from inquiry_eval import Ask, Consult, Guide, Hypothesis, Move, Notebook, gil, hookimpl

_BRIEF = """\
A student is looking for the equation that gives {output} from {inputs}. These are the steps so far:

{steps}

The student is about to state a hypothesis. Ask one short question that leads them to look at the right \
observations. Do not state an equation. Reply with the question alone."""


def socratic(notebook: Notebook) -> Iterator[Move]:
    """GIL, with a tutor's question before each hypothesis."""
    for move in gil(notebook):
        if isinstance(move, Ask) and Hypothesis in move.kinds:
            inputs = ", ".join(notebook.inputs)
            yield Consult(_BRIEF.format(output=notebook.output, inputs=inputs, steps=notebook.text()))
            move = replace(move, hint=f"Your tutor asks: {notebook.advice[-1]}")
        yield move


@hookimpl
def inquiry_guides() -> dict[str, Guide]:
    return {"socratic": socratic}
