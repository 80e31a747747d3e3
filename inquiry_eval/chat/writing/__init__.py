"""Words what the learner reads, under each protocol. The sentences that users can change are in `prompts.py`.

Start with `opening.py`, which builds the first message. `wording.py` writes each later step and request.

Other folders may use:

- `opening`: `Briefing`, `facts_about` and the labels of the facts
- `wording`: `Wording` and `kinds_asked_for`
- `tool_calls`: `TOOLS`, `PYTHON` and `call_for`
- `examples`: `Example`, `built_in_examples` and `read_prompts`
"""
