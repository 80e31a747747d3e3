"""Reference learners: programs that play in place of a model, and see only the messages that it would.

Start with `players.py`, which lists them. Each reads the messages as a `View`, and picks its experiments and
guesses by `reasoning.py` on a finite family, `climber.py` on a ladder, or `mapping.py` on regimes.

Other folders may use `players.learner`.
"""
