"""Puts a guide, an equation set and the task arguments together, and checks them before any model is called.

Start with `lab.py`, whose `Lab` makes each episode. `settings.py` declares the task arguments.

Other folders may use:

- `lab`: `Lab`, `Wrapper` and `TASK_VERSION`
- `adaptive`: `AdaptiveLab`, which picks each level from the outcomes so far
- `profile_run`: `ProfileRun`, the items of a skill profile
- `release`: `release`
- `settings`: `Settings`, `NAMES`, `PROTOCOLS` and `takes_settings`
- `checks`: `check` and `run_checks`
- `export`: `equation_dataset`
"""
