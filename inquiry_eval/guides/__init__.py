"""What a guide is, and the built-in ones. A guide reads a notebook and yields moves.

Start with `paper.py`, which reads like the paper. `support.py` is the example of a guide that responds.

Other folders may use:

- `moves`: every move, and `LEARNER`
- `notebook`: `Notebook`, `Guide` and `into_range`
- `built_in`: `GUIDES`, `PAPER_GUIDES` and `FAIR_CONTROL`
"""
