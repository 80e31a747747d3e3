"""Use with: inspect eval inquiry_eval/inquiry -T guide=predict"""

from collections.abc import Iterator

from inquiry_eval import Ask, Guide, Move, Notebook, Run, Thought, gil, hookimpl


def predict(notebook: Notebook, start_after: int = 0) -> Iterator[Move]:
    """GIL, with a prediction before each experiment is run."""
    for move in gil(notebook):
        if isinstance(move, Run) and len(notebook.observations) >= start_after:
            prompt = f"Before I run it, predict the value of {notebook.output}, and say why."
            # The tag keeps predictions out of the shares of Thoughts.
            yield Ask({Thought}, prompt, tag="prediction")
        yield move


@hookimpl
def inquiry_guides() -> dict[str, Guide]:
    return {"predict": predict}
