"""Worlds that are cut into regimes, each with a law of its own. docs/regimes.md states the rules.

Start with `world.py`. `drawing.py` draws one, and `grading.py` compares an answer with it by the arithmetic
of `exact.py`; `picture.py` shows where they differ.
`candidates.py` works out from the observations alone which worlds still fit: it counts them by `counting.py`,
lists them by `layouts.py`, and rates experiments by `information.py`.

Other folders may use `world.Regimes`, `drawing`, `candidates`, `information.Forecast`, `laws.LAWS` and
`boxes`.
"""
