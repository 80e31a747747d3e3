"""What a conversation needs from the world outside it: other models, and tools."""

import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction

from inquiry_eval.chat.messages import ToolCall
from inquiry_eval.equations.syntax.numbers import Choice
from inquiry_eval.guides.notebook import Notebook
from inquiry_eval.steps import ToolUse


class Outside(ABC):
    """In an eval this is Inspect. Under `Lab` it is plain functions."""

    @abstractmethod
    async def ask(self, role: str, prompt: str, draw: tuple[int, float] | None = None) -> tuple[str, bool]:
        """A model's reply to one prompt, and whether it was cut off.

        Args:
            role: The model's role, which is `learner` for a `Poll`.
            prompt: All that the model sees.
            draw: The number and temperature of one among several independent answers.
        """

    @abstractmethod
    async def use(self, tool: ToolUse, notebook: Notebook) -> str:
        """Runs a tool such as `python`, and returns its result for the learner."""

    async def allow(self, call: ToolCall, take: Callable[[], str]) -> str:
        """Lets a call to one of our own tools go ahead by calling `take`, or returns why it may not."""
        take()
        return ""


def observed_data(notebook: Notebook) -> dict[str, list[float | str]]:
    """A column for each variable, as a learner's code gets it."""
    rows = [{**seen.values, notebook.output: seen.result} for seen in notebook.observations]
    return {name: [_cell(row[name]) for row in rows] for name in (*notebook.inputs, notebook.output)}


def _cell(value: Fraction | None) -> float | str:
    if isinstance(value, Choice):
        return value.name
    if value is None:
        return math.nan
    if abs(value) > sys.float_info.max:
        return math.inf if value > 0 else -math.inf
    return float(value)
