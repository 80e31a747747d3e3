"""Inspect's entry point. It loads on every eval in the environment, so these modules import little."""

from inquiry_eval.evals import provider, scorers, tasks

__all__ = ["provider", "scorers", "tasks"]
