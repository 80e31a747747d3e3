"""Inspect's entry point. It loads on every eval in the environment, so these modules import little."""

from inquiry_eval.inspect_ext import horizon, provider, rescoring, scorers, tasks
from inquiry_eval.sandbox import provider as sandbox_provider

__all__ = ["horizon", "provider", "sandbox_provider", "scorers", "tasks"]

rescoring.register_bare_names()
