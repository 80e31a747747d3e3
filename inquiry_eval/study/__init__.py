"""Runs a grid of models, guides and task arguments. docs/studies.md is its manual.

`spec/` turns a study file into cells, `store/` keeps each cell's logs, `cost/` estimates and caps the bill,
and `running/` plays what is left. Start with `run_study` in `running/runner.py`.

Only the `inquiry study` command uses this package. Each folder lists the names that the others may use.
"""
