"""Builds the Inspect task that a function in `tasks.py` asks for.

Start with `assembly.py`. `adaptive.py` builds the task `horizon`, which chooses its samples as it goes.

Other folders may use:

- `assembly`: `build_task`, `build_lab`, `task_for`, `sample_for` and `short_errors`
- `adaptive`: `adaptive_task`
"""
