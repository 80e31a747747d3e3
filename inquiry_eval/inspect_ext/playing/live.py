"""A sample's episode while it is played. The task's setup makes it, and the tools and solvers act on it."""

from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from dataclasses import replace

from inspect_ai.model import ChatMessageUser, Model, get_model, model_roles
from inspect_ai.solver import Generate, Solver, TaskState, solver

from inquiry_eval.chat.conversation import Conversation
from inquiry_eval.chat.reading.plain_text import storable
from inquiry_eval.chat.reading.reasoning import without_reasoning
from inquiry_eval.datasets.problems import Problem
from inquiry_eval.environment.engine import Errand
from inquiry_eval.errors import InquiryError
from inquiry_eval.guides.moves import LEARNER, Consult, Poll
from inquiry_eval.inspect_ext.logs import STORE_KEY
from inquiry_eval.inspect_ext.servers.caller import Caller, ContextFull
from inquiry_eval.inspect_ext.servers.outages import Outage
from inquiry_eval.inspect_ext.servers.request_settings import decoding_sent
from inquiry_eval.lab.helpers import observed_data
from inquiry_eval.lab.lab import Lab, Wrapper

# Each sample runs in a context of its own. The store will not do, since Inspect logs all that it holds.
_CURRENT: ContextVar["LiveEpisode"] = ContextVar("inquiry_episode")


class LiveEpisode:
    def __init__(self, lab: Lab, problem: Problem, state: TaskState, callers: dict[Model, Caller]) -> None:
        self.lab = lab
        self._problem, self._epoch, self._store, self._callers = problem, state.epoch, state.store, callers
        self.chat: Conversation
        """Worded for an agent that calls tools, until our own solver takes over."""
        self.opening = ""
        """The first prompt, as the sample's messages have it."""

    @staticmethod
    def current() -> "LiveEpisode":
        if live := _CURRENT.get(None):
            return live
        raise InquiryError("These tools and solvers play only the samples of an inquiry_eval task.")

    async def begin(self, wrap: Wrapper | None = None, tools: Mapping[str, int] | None = None) -> None:
        """Starts the episode afresh, and plays the guide up to its first request."""
        self.chat = self.lab.unstarted(self._problem, self._epoch, wrap, tools)
        for role in sorted(self.lab.roles | self.chat.briefing.rehearsal.roles):
            self.caller(role)
        await self.run_errands()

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

    async def run_errands(self) -> None:
        episode = self.chat.episode
        while episode.errand:
            episode.deliver(await self._result_of(episode.errand))

    def save(self) -> None:
        self._store.set(STORE_KEY, replace(self.chat.episode.record, decoding=decoding_sent()).to_json())

    async def _result_of(self, errand: Errand) -> str | Sequence[str]:
        if isinstance(errand, Consult):
            return await self._advice(errand)
        if isinstance(errand, Poll):
            return await self._poll(errand)
        from inquiry_eval.sandbox.python_tool import run_python

        return await run_python(
            str(errand.arguments.get("code", "")), observed_data(self.chat.episode.notebook)
        )

    async def _advice(self, consult: Consult) -> str:
        try:
            reply = await self.caller(consult.role).call(
                [ChatMessageUser(content=consult.prompt)], with_stops=False
            )
        except (ContextFull, OSError) as error:
            # Else the first would count against the learner, and Inspect would hand the second to an agent.
            raise Outage(f"The {consult.role} failed: {error}") from error
        return storable(without_reasoning(reply.text)).strip()

    async def _poll(self, poll: Poll) -> list[str]:
        caller, prompt = self.caller(), ChatMessageUser(content=self.chat.poll_prompt(poll))
        replies = [
            await caller.call([prompt], draw=(number, poll.temperature)) for number in range(poll.count)
        ]
        return self.chat.polled_answers(poll, [(reply.text, reply.cut_off) for reply in replies])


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
        live.chat.protocol = "tools"
        live.opening = live.chat.whole_prompt()
        state.messages = [ChatMessageUser(content=live.opening)]
        live.save()
        return state

    return solve
