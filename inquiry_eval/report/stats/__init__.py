"""Says how sure a figure is, and whether two runs differ.

Start at `comparison.py`, which tests two runs, corrects many tests for their number, and ranks runs.
`statistics.py` has the arithmetic, `cohorts.py` adds people to it,
`baselines.py` chooses what to compare, and `caveats.py` says where limits
or missing episodes decide a figure.
Other folders may use `Comparison`, `corrected`, `rank`, `one_condition`, `pair_up` and `caveats`.
"""
