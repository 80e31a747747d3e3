"""The finite families of equations in which each input is used once, such as those of the set `core`.

Start with `members.py`, which counts and lists a family. `candidates.py` keeps the members that fit the
observations so far, and `structure.py` gives an equation's form up to renaming.

Other folders may use `Family`, `Inputs` and `members` from `members`, and `Candidates`, `TooManyCandidates`
and `probes` from `candidates`.
"""
