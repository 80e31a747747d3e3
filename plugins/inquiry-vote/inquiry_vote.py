"""Use with: inspect eval inquiry_eval/inquiry -T guide=vote -T votes=5 --model MODEL"""

from collections.abc import Iterator

from inquiry_eval import Ask, Finish, Guide, Hypothesis, Move, Notebook, Poll, Submit, gil, grade, hookimpl


def vote(notebook: Notebook, votes: int = 5) -> Iterator[Move]:
    """GIL, where each hypothesis is the commonest of several that are drawn independently."""
    for move in gil(notebook):
        if not (isinstance(move, Ask) and move.kinds & {Hypothesis, Finish}):
            yield move
        elif notebook.solved:
            yield Submit(Finish(notebook.hypotheses[-1].equation))
        else:
            yield Poll(Hypothesis, votes, notebook.prompt("hypothesis"))
            winner = _commonest(notebook)
            if winner is None:
                yield move
            else:
                yield Submit(Finish(winner) if Finish in move.kinds else Hypothesis(winner))


def _commonest(notebook: Notebook) -> str | None:
    """Equal formulas vote together, however they are written. A tie goes to the earliest."""
    names = notebook.inputs, notebook.output
    readable = [one for one in notebook.polled if grade(one, notebook.inputs[0], *names) != "unreadable"]

    def support(candidate: str) -> int:
        return sum(grade(other, candidate, *names) == "correct" for other in readable)

    return max(readable, key=support, default=None)


@hookimpl
def inquiry_guides() -> dict[str, Guide]:
    return {"vote": vote}
