"""Plays a sample's episode under Inspect, with our own solver or with any agent.

Start with `live.py`, where the task's setup makes the episode. Then `solver.py` calls the model for each
request, or an agent calls the tools in `tools.py`. Both go through the same `Conversation`.

Other folders may use:

- `solver`: `inquire` and `episode_solver`; `check_parser` and `own_message`, for another solver
- `tools`: `episode_tools` and `while_playing`
- `live`: `prepare_episode`
- `messages`: the converters between our messages and Inspect's
- `provider` and `person`: the reference learners, and a person at a terminal, as models
"""
