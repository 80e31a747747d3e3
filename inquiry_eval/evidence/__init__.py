"""Works out what an episode's steps show, from the steps alone. Nothing here knows the hidden equation.

So a guide may use it in mid-episode, and it gives the same results as it later gives the scorers. Start with
`labelling.py`, which labels experiments itself and hands Hypotheses to `hypotheses.py` and Thoughts to
`thoughts/`.

Other folders may use:

- `labelling`: `Labeller`, `StepLabels`, `is_labelled_thought`
- `hypotheses`: `first_misfit`, `refutation`, `same_formula`
- `thoughts.rules`: `KINDS`, `ThoughtLabel`
"""
