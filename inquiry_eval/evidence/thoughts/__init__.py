"""Labels a Thought by rules on its English, and checks what it claims against the observations before it.

Start with `label_thought` in `rules.py`. It has `cleaning.py` bring the text to a plain form, finds the kind
of Thought with the patterns of `lexicon.py`, and makes three checks:

- `change_claims.py` reads claims such as "raising A doubled D", and `change_checks.py` checks them;
- `fit_claims.py` reads and checks claims such as "this matches my hypothesis";
- `arithmetic.py` finds and checks sums such as "2*3 + 4 = 10".

Other folders get a Thought's labels from `evidence.labelling`, and may use `rules.KINDS` and
`rules.ThoughtLabel`.
"""
