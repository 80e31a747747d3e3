"""Asks the `judge` model role, if there is one, to label an episode's Thoughts."""

import logging

from inspect_ai.model import GenerateConfig, get_model, model_roles

from inquiry_eval.analysis.judging import judge_prompt, read_judgement
from inquiry_eval.environment.record import Record
from inquiry_eval.errors import excerpt
from inquiry_eval.evidence.labelling import is_labelled_thought
from inquiry_eval.evidence.thoughts.rules import ThoughtLabel

logger = logging.getLogger(__name__)


async def ask_judge(record: Record) -> tuple[dict[int, ThoughtLabel] | None, str, str]:
    """Returns the labels by position (None if there is no judge), who gave them, and a line that says so."""
    if "judge" not in model_roles():
        return None, "rules", "Thoughts were labelled by rules. The diagnosis shows each step's label."
    judge = get_model(role="judge", required=True)
    if not any(map(is_labelled_thought, record.steps)):
        return {}, str(judge), "There were no Thoughts to label."
    # Without this default, Inspect would retry a dead judge for ever. The role's own settings win.
    config = GenerateConfig(max_retries=3).merge(judge.config)
    try:
        output = await judge.generate(judge_prompt(record), config=config)
        return read_judgement(output.completion, record), str(judge), f"Thoughts were labelled by {judge}."
    except Exception as error:
        cause = str(getattr(error, "provider_message", None) or error)
        logger.warning("The judge failed, so an episode's Thought labels are missing: %s", cause[:200])
        return (
            {},
            "none",
            f"The judge failed, so the labels are missing:\n\n    {excerpt(cause, 200)}",
        )
