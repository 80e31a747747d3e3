"""Writes the report's files: the page, each table as CSV and LaTeX, and each figure as PDF and PNG.

Start at `output.py`. Sections describe what to show as a `Table` (`tables.py`) and a `Chart` (`charts.py`) or
`Climb`s (`horizon_figure.py`), and the other files lay those out.
Outside `report/`, only `check_folder` and `write_report` are used.
"""
