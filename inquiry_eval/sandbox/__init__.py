"""Runs the learner's Python code where it can reach nothing but its observations."""

WORKING_FOLDER = "/tmp/work"
"""Where a command starts under bubblewrap."""
