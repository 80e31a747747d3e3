"""The task `inquiry_eval/profile` under Inspect. The items and their scores are in `inquiry_eval/profile/`.

Start with `task.py`, which builds the task. `solver.py` calls the model, and `scorer.py` scores the stored
answers. Other folders may use `task.profile_task`, and `scorer.skill` with its `METRICS`.
"""
