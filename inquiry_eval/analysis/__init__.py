"""Scores a stored episode where that needs the hidden equation, and fits horizons. It calls no model.

Start with `diagnosis.py`, which says why an episode came out as it did, from the counts of `narrowing.py` and
the `partial_credit.py` of the answer. `behaviour.py` sums up the labels that `evidence/` gives the steps.

Other folders may use:

- `behaviour`: `behaviour_of`
- `diagnosis`: `diagnose`, `OUTCOMES`
- `explanations`: `grade_explanation`, `timeline`
- `judging`: `RUBRIC`, `judge_prompt`, `read_judgement`
- `obstacles`: `deciding_limit`, `failed_on_format`
- `partial_credit`: `prediction`
- `horizon` and `staircase`: their public names
"""
