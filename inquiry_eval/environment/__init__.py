"""Plays one episode: it keeps to the budgets, corrects unusable replies, and decides when all is over.

Start with `engine.py`. Its `Episode` takes the learner's steps, which `selection.py` picks from a reply. The
`Director` plays the guide's moves, and the `Apparatus` measures the hidden `World`.

Other folders may use:

- `engine`: `Episode` and `Errand`
- `record`: `Record`, which is all that is stored and scored
- `rehearsal`: `rehearse` and the stand-in learner
- `apparatus`, `counts`, `director` and `selection`: their public names
"""
