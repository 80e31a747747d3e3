"""Runs the learner's Python code where it can reach nothing but its observations."""
