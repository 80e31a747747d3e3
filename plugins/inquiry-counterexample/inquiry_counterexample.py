"""Use with: inspect eval inquiry_eval/inquiry -T guide=counterexample"""

from collections.abc import Iterator

from inquiry_eval import Guide, Move, Notebook, Refute, Verify, gil, hookimpl


def counterexample(notebook: Notebook) -> Iterator[Move]:
    """GIL, with a counter-example after each wrong hypothesis."""
    for move in gil(notebook):
        yield move
        if isinstance(move, Verify) and not notebook.solved:
            yield Refute()


@hookimpl
def inquiry_guides() -> dict[str, Guide]:
    return {"counterexample": counterexample}
