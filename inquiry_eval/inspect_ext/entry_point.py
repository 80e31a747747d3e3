"""Inspect's entry point. It loads on every eval in the environment, so these modules import little."""

from inquiry_eval import tasks
from inquiry_eval.inspect_ext.playing import provider
from inquiry_eval.inspect_ext.profile import scorer as profile_scorer
from inquiry_eval.inspect_ext.scoring import horizon, rescoring, scorers
from inquiry_eval.sandbox import provider as sandbox_provider

__all__ = ["horizon", "profile_scorer", "provider", "sandbox_provider", "scorers", "tasks"]

rescoring.register_bare_names()
