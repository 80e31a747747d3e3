"""Reads the steps in a model's reply, whether they come as text or as tool calls.

Start with `read_reply` in `replies.py`. It drops reasoning and special tokens (`plain_text.py`), cuts what
is left at its labels (`passages.py`), and reads each passage (`actions.py`, `hypotheses.py`). A label inside
code or JSON (`embedded.py`), or in a recap of earlier steps (`recaps.py`), starts no passage. A real tool
call goes to `read_call` in `calls.py`.

Other folders may use:

- `replies`: `read_reply`, `up_to_first_action`
- `calls`: `read_call`, `holds_unread_call`
- `reasoning`: `has_reasoning`, `without_reasoning`
- `plain_text`: `PlainText`, `storable`
- `embedded`: `find_embedded`
- `arguments`: `set_from_call`
"""
