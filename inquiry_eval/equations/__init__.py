"""Equations as data: reading, evaluating, comparing, and the finite families."""
