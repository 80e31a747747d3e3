"""Turns logs into pandas frames, comparisons and an HTML report. Nothing here calls a model.

The folders run in order: `data/` reads logs into runs, `stats/` compares them, `sections/` makes tables and
charts of them, and `render/` writes the files. `text.py` formats numbers and text for all four.
Start at `cli/report.py`, which calls `read_results`, `pair_up` and `write_report` in turn.
Only `cli/` and the package's public names use this folder; each subfolder says which of its names.
"""
