"""The routes behind the page, and all that they tell a person."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal
from weakref import WeakKeyDictionary

from fastapi import APIRouter, Depends, Header, HTTPException
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from inquiry_eval import limits
from inquiry_eval.chat.conversation import Conversation
from inquiry_eval.chat.writing.tool_calls import TOOLS
from inquiry_eval.chat.writing.wording import Wording
from inquiry_eval.equations.syntax.numbers import show, show_exactly
from inquiry_eval.equations.syntax.tree import Call, branches, is_cases, plain
from inquiry_eval.errors import InquiryError, Unreadable
from inquiry_eval.guides.notebook import Notebook
from inquiry_eval.serve.door import Door
from inquiry_eval.serve.player import Player
from inquiry_eval.serve.room import Room
from inquiry_eval.steps import (
    Calculate,
    Finish,
    Hint,
    Hypothesis,
    Observation,
    Set,
    Step,
    Thought,
    is_learners,
)

_BUTTONS: dict[type, str] = {
    Set: "Run experiment",
    Thought: "Save thought",
    Hypothesis: "State hypothesis",
    Calculate: "Calculate",
    Finish: "Give final answer",
}
Typed = Annotated[str, Field(max_length=limits.TYPED_CHARACTERS)]
Key = Annotated[str, Header(alias="Player-Key", min_length=32, max_length=64)]
"""A secret that the page makes up before it joins, so that joining twice is joining once."""


class Joining(BaseModel):
    pseudonym: Typed
    code: Typed = ""


class Sending(BaseModel):
    turn: int
    """The turn that the page shows. A step that was sent for an earlier one is not taken."""
    tool: Literal["set", "think", "hypothesis", "calculate", "finish", "give_up", "next_episode"]
    arguments: dict[str, Typed] = {}


class Reading(BaseModel):
    equation: Typed


def routes(room: Room, door: Door) -> APIRouter:
    router = APIRouter(prefix="/api")

    async def seated(key: Key) -> Player:
        player = room.find(key)
        if player is None or not player.is_person:
            raise HTTPException(401, "Join first.")
        return player

    Seated = Annotated[Player, Depends(seated)]

    @router.get("/state")
    async def state(key: Key) -> JSONResponse:
        return JSONResponse(view(await seated(key)) if room.find(key) else {"needs_code": bool(door.code)})

    @router.post("/join")
    async def join(key: Key, sent: Joining) -> JSONResponse:
        if room.find(key) is None:
            door.check(sent.code)
            await room.seat_person(key, sent.pseudonym).stored()
        return await state(key)

    @router.post("/step")
    async def step(player: Seated, sent: Sending) -> JSONResponse:
        if sent.turn != len(player.calls):
            return JSONResponse(view(player), 409)
        if sent.tool in ("hypothesis", "finish"):
            _as_read(sent.arguments.get("equation", ""), player.chat)
        player.take(sent.tool, sent.arguments)
        await player.stored()
        return JSONResponse(view(player))

    @router.post("/read")
    async def read(player: Seated, sent: Reading) -> JSONResponse:
        try:
            return JSONResponse({"read": _as_read(sent.equation, player.chat)})
        except InquiryError as problem:
            return JSONResponse({"detail": str(problem)})

    return router


def view(player: Player) -> dict[str, Any]:
    """What the page shows. Until the player is done, it holds nothing that a model is not told."""
    chat, ask = player.chat, player.chat.episode.ask()
    notebook, wording = chat.episode.notebook, _PageWording(chat.episode.notebook)
    written = _WRITTEN.setdefault(chat, _Written())
    written.catch_up(wording)
    run = [seen for seen in notebook.observations if seen.chosen_by not in ("verifier", "world")]
    kinds = set(ask.kinds if ask else ())
    if ask and chat.episode.calculator and not notebook.finished:
        kinds.add(Calculate)
    return {
        "pseudonym": player.seat.pseudonym,
        "turn": len(player.calls),
        "episode": len(player.chats),
        "episodes": len(player.problems),
        "output": notebook.output,
        "inputs": [_field(name, notebook, run) for name in notebook.inputs],
        "facts": list(filter(None, chat.briefing.facts)),
        "rules": chat.briefing.text(chat.episode, wording),
        "observations": written.observations,
        "history": written.history,
        "news": written.news,
        "request": f"{ask.prompt} {ask.hint}".strip() if ask else "",
        "tools": [TOOLS[kind].name for kind in _BUTTONS if kind in kinds],
        "failed": chat.episode.record.end == "error",
        "results": [_result(one) for one in player.chats] if player.is_done else None,
    }


class _PageWording(Wording):
    def form_in_the_rules(self, kind: type) -> str:
        return f"“{_BUTTONS[kind]}”"


@dataclass
class _Written:
    """An episode's steps as text. Each is written once, which halves the cost of an answer."""

    steps: int = 0
    observations: list[list[str]] = field(default_factory=list)
    history: list[str] = field(default_factory=list)
    news: list[str] = field(default_factory=list)
    """What has been said since the person's latest step, apart from the request."""

    def catch_up(self, wording: Wording) -> None:
        notebook = wording.notebook
        for step in notebook.steps[self.steps :]:
            self.steps += 1
            line = step.text if isinstance(step, Hint) else wording.steps([step])
            if line:
                self.history.append(line)
            if is_learners(step):
                self.news = []
            elif line and not _stands_elsewhere(step):
                self.news.append(line)
            if isinstance(step, Observation):
                self.observations.append(
                    [*(show(step.values[one]) for one in notebook.inputs), show(step.result)]
                )


_WRITTEN: WeakKeyDictionary[Conversation, _Written] = WeakKeyDictionary()


def _stands_elsewhere(step: Step) -> bool:
    """Whether it is a hint in the request, or one of the observations with which the table opens."""
    return step.in_request if isinstance(step, Hint) else getattr(step, "chosen_by", "") == "world"


def _field(name: str, notebook: Notebook, run: list[Observation]) -> dict[str, Any]:
    """An input's field, filled in with its value in the latest experiment."""
    bounds, listed = notebook.ranges.get(name, ()), notebook.choices.get(name, ())
    return {
        "name": name,
        "value": show_exactly(run[-1].values[name]) if run else "",
        "range": " to ".join(map(show_exactly, bounds)),
        "choices": [] if isinstance(listed, range) else list(map(str, listed)),
    }


def _as_read(equation: str, chat: Conversation) -> str:
    """The formula as it was understood, with a line for each case. Reading never depends on the truth."""
    world = chat.episode.equation
    try:
        formula = world.read(equation)
    except Unreadable as problem:
        raise InquiryError(f"That formula cannot be read: {problem}.") from None
    if not (isinstance(formula, Call) and is_cases(formula)):
        return f"{world.output} = {plain(formula)}"
    cases, otherwise = branches(formula)
    lines = [f"{plain(value)}, if {plain(condition)}" for condition, value in cases]
    lines += [f"{plain(otherwise)}, otherwise"] if otherwise else []
    return "".join(f"\n{world.output} = {line}" for line in lines)


def _result(chat: Conversation) -> dict[str, Any]:
    record = chat.episode.record
    return {"truth": record.equation.text, "answer": record.answer, "solved": record.outcome == "correct"}
