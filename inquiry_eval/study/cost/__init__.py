"""Estimates what a study will cost, and keeps it to its cap. docs/cost.md is the manual.

`workload.py` counts the calls and tokens of one episode, `estimates.py` prices the episodes that are left,
and `plan.py` prints that. `budget.py` counts what has been spent. Start with `plan.py` or `budget.py`.

Other folders may use `print_plan`; `Spending`, `Spent`, `is_at_cap`, `require_prices` and `rounds`;
`finished_costs`; `Workload`, `workloads_of`, `climbing_workload` and `USUAL_LEVEL`; and `power_notes`.
"""
