"""Evaluates a tree at a point, and says whether it fits an observation.

Start with `evaluation.py`, whose values are exact, or right in every digit. It rests on the arithmetic with
error bounds in `balls.py`. `floats.py` is the quick and inexact way, for many points at once.

Other folders may use the public names of `evaluation`, `fitting` and `floats`.
"""
