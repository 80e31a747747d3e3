"""A sample's episode while it is played. The task's setup makes it, and the tools and solvers act on it."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace

from inspect_ai.model import ChatMessageUser, Model, get_model, model_roles
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolError
from inspect_ai.util import LimitExceededError

from inquiry_eval.chat.conversation import Conversation
from inquiry_eval.chat.outside import Outside, observed_data
from inquiry_eval.datasets.problems import Problem
from inquiry_eval.errors import InquiryError
from inquiry_eval.guides.moves import LEARNER
from inquiry_eval.guides.notebook import Notebook
from inquiry_eval.inspect_ext.logs import STORE_KEY
from inquiry_eval.inspect_ext.playing.agent_replies import AgentReplies
from inquiry_eval.inspect_ext.servers.caller import Caller, ContextFull
from inquiry_eval.inspect_ext.servers.misconfigured import context_too_small
from inquiry_eval.inspect_ext.servers.outages import Outage
from inquiry_eval.inspect_ext.servers.request_settings import decoding_sent
from inquiry_eval.lab.lab import Lab, Wrapper
from inquiry_eval.steps import ToolUse

logger = logging.getLogger(__name__)

WHOLE_OUTPUT = 0
"""As a tool's `max_output`. Inspect would cut a long result short, and with it the next request."""

# Each sample runs in a context of its own. The store will not do, since Inspect logs all that it holds.
_CURRENT: ContextVar["LiveEpisode"] = ContextVar("inquiry_episode")


class LiveEpisode(Outside):
    """Holds the sample's conversation, and carries out its errands with Inspect's models and sandbox."""

    chat: Conversation
    """Worded for an agent that calls tools. Our own solver words the same episode for the task's protocol."""
    replies: AgentReplies

    def __init__(self, lab: Lab, problem: Problem, state: TaskState, callers: dict[Model, Caller]) -> None:
        self.lab = lab
        self._problem, self._epoch, self._store, self._callers = problem, state.epoch, state.store, callers

    @staticmethod
    def current() -> "LiveEpisode":
        if live := _CURRENT.get(None):
            return live
        raise InquiryError("These tools and solvers play only the samples of an inquiry_eval task.")

    async def begin(self, wrap: Wrapper | None = None, tools: Mapping[str, int] | None = None) -> None:
        """Starts the episode afresh, and plays the guide up to its first request."""
        episode, briefing = self.lab.episode(self._problem, self._epoch, wrap, tools)
        self.chat = Conversation(episode, briefing, "tools", verbatim=True, outside=self)
        self.replies = AgentReplies(self.chat)
        for role in sorted(self.lab.roles | briefing.rehearsal.roles):
            self.caller(role)
        await self.chat.start()

    @contextmanager
    def playing(self) -> Iterator[None]:
        """Ends the episode as each kind of failure requires, and saves it in any case.

        A limit of Inspect's leaves the end open, for `concluded` to settle when the sample is scored.
        """
        try:
            yield
        except LimitExceededError as limit:
            episode = self.chat.episode
            if episode.notebook.finished and (episode.errand or episode.ask()):
                episode.stop("finished", str(limit))
            raise
        except ToolError:
            raise
        except Exception as error:
            episode = self.chat.episode
            if episode.record.end == "finished":
                logger.warning("A debrief failed, and the episode keeps its score: %s", error)
                episode.stop("error", str(error))
            elif isinstance(error, ContextFull) and episode.record.calls:
                episode.stop("context")
            else:
                episode.stop("error")
                if isinstance(error, ContextFull):
                    raise context_too_small(str(error)) from error
                raise
        finally:
            self.save()

    def caller(self, role: str = LEARNER) -> Caller:
        if role != LEARNER and role not in model_roles():
            raise InquiryError(
                f"The guide {self.lab.name} consults a {role}. Add --model-role {role}=MODEL, "
                "or `roles:` in a study."
            )
        model = get_model() if role == LEARNER else get_model(role=role, required=True)
        if model not in self._callers:
            self._callers[model] = Caller(model)
        return self._callers[model]

    async def ask(self, role: str, prompt: str, draw: tuple[int, float] | None = None) -> tuple[str, bool]:
        try:
            reply = await self.caller(role).call(
                [ChatMessageUser(content=prompt)], with_stops=role == LEARNER, draw=draw
            )
        except (ContextFull, OSError) as error:
            if role == LEARNER:
                raise
            # A full context would count against the learner, and Inspect would hand an OSError to an agent.
            raise Outage(f"The {role} failed: {error}") from error
        return reply.text, reply.cut_off

    async def use(self, tool: ToolUse, notebook: Notebook) -> str:
        from inquiry_eval.sandbox.python_tool import run_python

        return await run_python(str(tool.arguments.get("code", "")), observed_data(notebook))

    def save(self) -> None:
        self._store.set(STORE_KEY, replace(self.chat.episode.record, decoding=decoding_sent()).to_json())


@solver
def prepare_episode(lab: Lab) -> Solver:
    """Makes the sample's episode, and puts its first prompt in the messages."""
    callers: dict[Model, Caller] = {}
    problems: dict[str, Problem] = {}

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        if str(state.sample_id) not in problems:  # an adaptive run adds problems as it goes
            problems.update((problem.id, problem) for problem in lab.problems)
        if lab.settings.python:
            from inquiry_eval.sandbox.python_tool import check_sandbox

            await check_sandbox()
        live = LiveEpisode(lab, problems[str(state.sample_id)], state, callers)
        _CURRENT.set(live)
        live.caller().cover_other_calls()
        await live.begin()
        state.messages = [ChatMessageUser(content=live.chat.messages[0].content)]
        live.save()
        return state

    return solve
