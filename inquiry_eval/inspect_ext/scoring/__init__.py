"""Turns the results of `analysis/` into Inspect's scores, metrics and viewer settings.

Start with `scorers.py`. `judge.py` asks a model for the labels of Thoughts, `run_warnings.py` warns at the
end of a run, and `rescoring.py` lets `inspect score` find the scorers.

Other folders may use `scorers.all_scorers` and each scorer, `scorers.OVERVIEW_KEYS`, `horizon.solved_level`,
`run_warnings.RunWarnings`, `viewer.VIEWER` and `rescoring.register_bare_names`.
"""
