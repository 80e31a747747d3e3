"""Everything that runs under Inspect: building a task, playing it, calling servers and scoring.

Start with `building/assembly.py`, which names every part of a task. Inspect imports `entry_point.py` on every
eval, related or not, so what that imports must stay light.

Other folders may use:

- `logs`: `episode_record`, and the other readers of a log
- `usage`: the rule for counting tokens
- what each sub-folder lists
"""
