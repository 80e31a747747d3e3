"""Equation sets: the built-in ones, users' files, and the problems that a run makes of them.

Start with `sets.py`, which has the kinds of set. `built_in.py` lists those that ship, `split.py`
divides a set into training and test, and `problems.py` chooses, varies and orders a run's equations.
`ladder/` draws equations of any level, and `files/` reads users' own.

Other folders may use `built_in.SETS`; `sets.EquationSet`, `ListedSet`, `LevelledSet` and `LadderSet`;
`problems.Problem`, `problems_from` and `problem_for`; and what `ladder/` and `files/` list.
"""
