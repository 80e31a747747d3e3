"""Decides whether two trees are the same function. docs/grading.md states the method.

Start with `equivalent` in `deciding.py`. It first tries algebra, in `residues.py`. If function calls leave
the matter open, it compares the two (`comparison.py`) at points (`points.py`), some of them aimed at the
places where a formula changes its behaviour (`landmarks.py`). `regions.py` cuts the domain
along conditions, and `algebra.py` expands rational formulas.

Other folders may use `equivalent` from `deciding`, and `lowest_terms` and `Terms` from `algebra`,
`regions` from `regions`, and `Ranges` and `Choices` from `points`.
"""
