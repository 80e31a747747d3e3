"""Use with: inspect eval inquiry_eval/inquiry -T guide=fading_hints -T fade_after=3"""

from collections.abc import Iterator
from dataclasses import replace

from inquiry_eval import Ask, Guide, Move, Notebook, Set, gil, hookimpl


def fading_hints(notebook: Notebook, fade_after: int = 4) -> Iterator[Move]:
    """GIL, with hints for the first few experiments only."""
    for move in gil(notebook):
        if isinstance(move, Ask):
            # A request for an experiment is about the one to come; any other, about the latest.
            experiment = len(notebook.observations) + (Set in move.kinds)
            if experiment > fade_after:
                move = replace(move, hint="")
        yield move


@hookimpl
def inquiry_guides() -> dict[str, Guide]:
    return {"fading_hints": fading_hints}
