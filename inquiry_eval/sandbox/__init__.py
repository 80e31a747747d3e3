"""Runs the learner's Python code where it can reach nothing but its observations.

Start with `python_tool.py`. It sends the code, packed by `job.py`, to the sample's Inspect sandbox. There
`runner.py` runs it under limits that are the same for every provider. The default provider is our own, in
`provider.py`: `bubblewrap.py` builds its command line, and `mounts.py` chooses the files that it shows.

Other folders may use:

- `python_tool`: `choose_sandbox`, `no_sandbox`, `check_sandbox`, `refuse_local_sandbox` and `run_python`.
- `bubblewrap`: `run_here`, which runs code outside an eval.
- `provider`, which registers itself with Inspect when it is imported.
"""

WORKING_FOLDER = "/tmp/work"
"""Where a command starts under bubblewrap."""
