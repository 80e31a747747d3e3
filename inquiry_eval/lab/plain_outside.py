"""A conversation's outside where there is no eval: the user's functions, or stand-ins that cost nothing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from inquiry_eval.chat.outside import Outside, observed_data
from inquiry_eval.environment.rehearsal import stand_in_answer
from inquiry_eval.errors import InquiryError
from inquiry_eval.guides.moves import LEARNER
from inquiry_eval.guides.notebook import Notebook
from inquiry_eval.steps import ToolUse

Role = Callable[[str], str]


@dataclass(frozen=True)
class RoleFunctions(Outside):
    roles: Mapping[str, Role]

    async def ask(self, role: str, prompt: str, draw: tuple[int, float] | None = None) -> tuple[str, bool]:
        if role not in self.roles:
            raise InquiryError(
                f"The guide asks the {role}. Give Lab a function for it: roles={{{role!r}: ask}}."
            )
        return self.roles[role](prompt), False

    async def use(self, tool: ToolUse, notebook: Notebook) -> str:
        from inquiry_eval.sandbox.bubblewrap import run_here

        return run_here(str(tool.arguments.get("code", "")), observed_data(notebook))


@dataclass(frozen=True)
class StandIns(Outside):
    polled: str
    """The learner's reply to any poll."""

    async def ask(self, role: str, prompt: str, draw: tuple[int, float] | None = None) -> tuple[str, bool]:
        return self.polled if role == LEARNER else stand_in_answer(role), False

    async def use(self, tool: ToolUse, notebook: Notebook) -> str:
        return stand_in_answer(tool.name)
