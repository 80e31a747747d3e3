"""Equations as data: reading them from text, evaluating them, and deciding whether two are the same.

Start with `grading.py`, which is one call to `answers/` and one to `equivalence/`, and then `equation.py`.
No text is ever run. The folders:

- `syntax/`: text to a tree, and back.
- `answers/`: the words and marks round a model's formula. `user_formulas.py` reads a user's instead.
- `numeric/`: a tree's value at a point.
- `equivalence/`: whether two trees are the same function.
- `families/`: the finite sets of equations, which can be counted.

Other folders may use `Equation` and `variable_name` from `equation`, `Grade` and `grade` from `grading`, and
what each folder's `__init__.py` lists.
"""
