"""Writes the report's files: the page, each table as CSV and LaTeX, and each figure as PDF and PNG.

Start at `output.py`. Sections describe what to show as a `Table` (`tables.py`) and `Chart`s (`charts.py`),
and the other files lay those out.
Outside `report/`, only `check_folder` and `write_report` are used.
"""
