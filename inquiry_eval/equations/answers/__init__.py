"""Reads a model's answer: finds the one formula among its Markdown, its lead-in and its closing remarks.

Start with `reading.py`. `remarks.py` decides which words may be dropped, from the lists in `vocabulary.py`.
Any other words make the answer unreadable, since they might change the formula. `coverage.py` checks
that an answer's cases cover the inputs' domain.

Other folders may use `read_answer`, `readable` and `unwrap` from `reading`.
"""
