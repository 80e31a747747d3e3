"""The guides that ship with the benchmark, by name. Each is also a task."""

from inquiry_eval.guides import paper
from inquiry_eval.guides.matched import il_matched
from inquiry_eval.guides.notebook import Guide
from inquiry_eval.guides.support import support

_OF_THE_PAPER = (
    *(paper.il, paper.ao, paper.aot, paper.aot_control, paper.il_ver),
    *(paper.gil, paper.gil_step, paper.gil_strategy, paper.gil_reasoning),
)

GUIDES: dict[str, Guide] = {guide.__name__: guide for guide in (*_OF_THE_PAPER, il_matched, support)}
PAPER_GUIDES = tuple(guide.__name__ for guide in _OF_THE_PAPER)
FAIR_CONTROL = il_matched.__name__
"""The first baseline of every guided run."""
PLACEBOS = {support.__name__: {"kind": "placebo"}}
"""For each guide that has a placebo, the options that select it. Its other options stay as they are."""
