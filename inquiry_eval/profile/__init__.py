"""The skill profile: items that each ask for one step of inquiry. docs/profile.md describes them.

Start with `items.py`, which says what an item is, and `suite.py`, which draws them by `explore.py`,
`equation_items.py` and `stop.py`. A `Probe` puts one to a learner: `wording.py` writes the prompt, and
`answers.py` reads the reply.

Other folders may use `suite.items_of`, `items.SKILLS`, `probe.Probe` and `ProbeRecord`, `wording.answer_text`
and `question_in`, all of `figures`, and the players in `players`.
"""
