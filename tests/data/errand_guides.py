"""A plugin whose guides are `gil` with a call to a model outside the conversation."""

from inquiry_eval import Consult, Hypothesis, Poll, Run, gil, hookimpl


def tutored(notebook):
    for move in gil(notebook):
        yield move
        if isinstance(move, Run):
            yield Consult("What should the learner look at?")


def polling(notebook):
    for move in gil(notebook):
        yield move
        if isinstance(move, Run) and len(notebook.observations) == 1:
            yield Poll(Hypothesis, 2, temperature=0.9)


@hookimpl
def inquiry_guides():
    return {"tutored": tutored, "polling": polling}
