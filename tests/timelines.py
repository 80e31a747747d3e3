"""The timeline of a record, as the diagnosis scorer writes it."""

import re

from inquiry_eval.analysis.behaviour import behaviour_of
from inquiry_eval.analysis.diagnosis import diagnose
from inquiry_eval.analysis.explanations import timeline


def timeline_of(record):
    found = behaviour_of(record)
    return timeline(record, diagnose(record), found.labels, found.faults)


def marked_step(record, mark):
    """The one step that has this mark, with the lines beneath it, as one line."""
    (step,) = (step for step in re.split(r"\n    (?=\S)", timeline_of(record)) if mark in step)
    return " ".join(step.split())
