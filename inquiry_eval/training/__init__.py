"""The episodes as a training environment, and logs as demonstrations.

Start with `env.py`, which pays the rewards in `rewards.py`.

Other folders may use `env.Env` and `export.chats_in`.
"""
