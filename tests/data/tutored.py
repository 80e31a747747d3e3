"""A plugin with guides that call models."""

from dataclasses import replace

from inquiry_eval import Ask, Consult, Finish, Hypothesis, Poll, Run, Submit, gil, hookimpl


def socratic(notebook):
    for move in gil(notebook):
        if isinstance(move, Ask) and Hypothesis in move.kinds:
            yield Consult(f"Ask one question that would help here:\n{notebook.text()}", role="tutor")
            move = replace(move, hint=notebook.advice[-1])
        yield move


def last_of_three(notebook):
    yield Run(dict.fromkeys(notebook.inputs, 1))
    yield Poll(Hypothesis, 3, "Guess.")
    yield Submit(Finish(notebook.polled[-1]))


@hookimpl
def inquiry_guides():
    return {"socratic": socratic, "last_of_three": last_of_three}
