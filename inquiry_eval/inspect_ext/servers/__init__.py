"""Calls models, and keeps a failure of the server from being scored as a failure of the model.

Start with `caller.py`, which makes one call and retries what the server got wrong. What is known of a
particular vendor is in the table of `quirks.py`.

Other folders may use:

- `caller`: `Caller`, `Reply`, `ContextFull` and `was_cut_off`.
- `request_settings`: `TASK_CONFIG`, and `decoding_sent` for what reached the server.
- `outages`: the errors `Outage`, `Refused` and `RequestFailed`; `model_calls`; and `check_nothing_dropped`,
  for the calls that an agent makes itself.
- `misconfigured`: the errors for a server that is set up wrongly.
- `truncation`: `truncation_in`, which notices that a server dropped part of a prompt.
- `conclusion`: `concluded`, which says how an episode ended if a limit or an agent stopped it.
- `same_run`: which settings and model arguments can change a result.
"""
