"""The one solver: plays a sample's episode with the model under test."""

from weakref import WeakKeyDictionary

from inspect_ai.model import ChatMessage, Model, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import LimitExceededError

from inquiry_eval.chat.conversation import Conversation
from inquiry_eval.chat.messages import Message
from inquiry_eval.datasets.problems import Problem
from inquiry_eval.errors import InquiryError
from inquiry_eval.inspect_ext.caller import Caller, ContextFull
from inquiry_eval.inspect_ext.chat import to_inspect, tool_infos
from inquiry_eval.inspect_ext.collector import fewer_collections
from inquiry_eval.inspect_ext.logs import STORE_KEY
from inquiry_eval.inspect_ext.narrator import Narrator
from inquiry_eval.lab.lab import Lab, Wrapper

# Samples name their lab by its fingerprint, so a solver given with --solver finds the task's settings.
_SHARED: dict[str, tuple[Lab, dict[str, Problem]]] = {}


def share(lab: Lab) -> None:
    _SHARED[lab.fingerprint] = lab, {problem.id: problem for problem in lab.problems}


@solver
def inquire(fingerprint: str = "") -> Solver:
    """Plays each episode as the task's arguments say. `fingerprint` only identifies the task."""
    return episode_solver()


def episode_solver(wrap: Wrapper | None = None) -> Solver:
    """The solver of every task. `wrap` takes the task's guide and returns the one to play."""
    callers: WeakKeyDictionary[Model, Caller] = WeakKeyDictionary()

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        if state.metadata.get("fingerprint") not in _SHARED:
            raise InquiryError("This solver plays only the samples of an inquiry_eval task.")
        lab, problems = _SHARED[state.metadata["fingerprint"]]
        chat = lab.conversation(problems[str(state.sample_id)], state.epoch, wrap)
        model, narrator = get_model(), Narrator(chat.episode.notebook)
        try:
            with fewer_collections():
                await _play(chat, callers.setdefault(model, Caller(model)), narrator, state)
        except ContextFull:
            chat.episode.stop("context")
        except Exception as error:
            chat.episode.stop("limit" if isinstance(error, LimitExceededError) else "error")
            raise
        finally:
            # A time limit arrives as a cancellation. Saving once here spares a store diff in every span.
            chat.episode.stop("limit")
            await narrator.close()
            state.store.set(STORE_KEY, chat.episode.record.to_json())
        return state

    return solve


async def _play(chat: Conversation, caller: Caller, narrator: Narrator, state: TaskState) -> None:
    tools = tool_infos(chat.tools)
    mirror = _Mirror()
    state.messages = mirror.of(chat.messages)
    await narrator.catch_up()
    while ask := chat.episode.ask():
        await narrator.before(ask)
        reply = await caller.call(mirror.of(chat.messages), tools)
        state.output = reply.output
        chat.reply(reply.message.content, reply.message.calls, cut_off=reply.cut_off)
        await narrator.catch_up()
        state.messages = mirror.of(chat.messages)


class _Mirror:
    """Inspect's copy of the conversation. Each message keeps its id, so the log stores it once."""

    def __init__(self) -> None:
        self._first: Message | None = None
        self._copies: list[ChatMessage] = []

    def of(self, messages: list[Message]) -> list[ChatMessage]:
        if messages[0] is not self._first:
            self._first, self._copies = messages[0], []
        self._copies += map(to_inspect, messages[len(self._copies) :])
        return list(self._copies)
