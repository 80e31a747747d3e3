"""Equations as data: reading them from text, evaluating them, and deciding whether two are the same.

Start with `world.py`, which says what a learner must discover. `equation.py` and `simulator.py` are worlds,
and `domains.py` reads their inputs. A grade is one call to `answers/` and one to `equivalence/`.
No text is ever run. The folders:

- `syntax/`: text to a tree, and back.
- `answers/`: the words and marks round a model's formula. `user_formulas.py` reads a user's instead.
- `numeric/`: a tree's value at a point.
- `equivalence/`: whether two trees are the same function.
- `families/`: the finite sets of equations, which can be counted.

Other folders may use `World`, `Equation`, `Simulator`, all of `domains`, `Grade` and `grade` from `grading`,
and what each folder's `__init__.py` lists.
"""
