"""Reads logs into runs, each with a frame of its episodes.

Start at `results.py`: `read_results` finds the logs (`logs.py`), reads their rows (`episodes.py`), pools
those of one identity (`identity.py`) into a `Condition`, and names each (`names.py`).
Other folders may use `read_results`, `Condition`, `logs.find_logs`, and `episodes_frame` and `steps_frame`
from `frames.py`.
"""
