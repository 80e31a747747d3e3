"""Turns an episode into messages, and replies into steps. The engine alone decides what happens next.

Start with `conversation.py`, the one driver of every episode. It words messages with `writing/`, reads each
reply as a `Turn` with `reading/`, and has an `Outside` ask other models and run tools.

Other folders may use:

- `conversation`: `Conversation` and `run_now`
- `messages`: `Message` and `ToolCall`
- `outside`: `Outside` and `observed_data`
- what `reading/` and `writing/` list
"""
