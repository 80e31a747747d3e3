"""Worlds that are cut into regimes, each with a law of its own. docs/regimes.md states the rules.

Start with `candidates.py`, which works out from the observations alone which worlds still fit. It counts them
by `counting.py`, lists them by `layouts.py`, and rates experiments by `information.py`.

Other folders may use `candidates.RegimeCandidates`, `information.Forecast`, `laws.LAWS` and `boxes.Box`.
"""
