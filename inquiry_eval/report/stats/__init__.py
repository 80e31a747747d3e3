"""Says how sure a figure is, and whether two runs differ.

Start at `comparison.py`, which tests two runs and corrects many tests for their number. `ranking.py` ranks
runs, `baselines.py` chooses what to compare, and `caveats.py` says where limits or missing episodes decide a
figure. `causes.py` counts failures. `statistics.py` has the arithmetic, and `cohorts.py` adds people to it.
Other folders may use `Comparison`, `pair_up`, and what `ranking.py`, `caveats.py` and `causes.py` define.
"""
