"""Inspect's entry point. It loads on every eval in the environment, so these modules import little."""

from inquiry_eval.inspect_ext import provider, rescoring, scorers, tasks

__all__ = ["provider", "scorers", "tasks"]

rescoring.register_bare_names()
