"""Draws equations whose difficulty is a parameter. docs/ladder.md states the rules.

Start with `drawing.py`, which grows an equation from the parts in `grammar.py`. It keeps a part only if it
passes three checks: `bounds.py` (no poles), `merging.py` (nothing cancels) and `visibility.py` (every piece
shows in the output).

Other folders may use `grammar.TOP_LEVEL`. They get equations through `sets.LadderSet`.
"""
