"""Inspect's entry point. It loads on every eval in the environment, so these modules import little."""

from inquiry_eval.inspect_ext import horizon, provider, rescoring, scorers, tasks

__all__ = ["horizon", "provider", "scorers", "tasks"]

rescoring.register_bare_names()
