"""One player's episodes, kept in a journal from which they can be played again."""

import json
import logging
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from anyio import to_thread

from inquiry_eval.chat.conversation import Conversation, run_now
from inquiry_eval.chat.messages import ToolCall
from inquiry_eval.chat.reading.plain_text import storable
from inquiry_eval.datasets.problems import Problem
from inquiry_eval.errors import InquiryError
from inquiry_eval.lab.lab import Lab
from inquiry_eval.lab.plain_outside import RoleFunctions

logger = logging.getLogger(__name__)

NEXT = "next_episode"
GIVE_UP = "give_up"


@dataclass(frozen=True)
class Seat:
    """All that is stored about a player. It is the first line of the journal."""

    model: str
    pseudonym: str | None
    """None for an agent."""
    number: int
    """Counts the players under this model's name, from 0."""
    problems: list[str]
    fingerprint: str
    opened: str
    """When the server started. A log needs a date, and this one says nothing about the player."""


@dataclass
class Player:
    """Takes a player's calls. Each is in the journal before it is answered, so a restart loses none."""

    lab: Lab
    seat: Seat
    journal: Path
    problems: list[Problem]
    calls: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    chats: list[Conversation] = field(default_factory=list)
    """The episodes begun so far. Only the last can be in play."""

    @classmethod
    def create(cls, lab: Lab, seat: Seat, journal: Path) -> "Player":
        draft = journal.with_suffix(".new")
        draft.unlink(missing_ok=True)
        _append(draft, asdict(seat))
        return cls.load(lab, draft.replace(journal))

    @classmethod
    def load(cls, lab: Lab, journal: Path) -> "Player":
        stored = journal.read_bytes()
        *lines, torn = stored.split(b"\n")
        try:
            first, *calls = map(json.loads, lines)
            seat = Seat(**first)
        except (ValueError, TypeError) as error:
            raise InquiryError(f"The journal {journal} is damaged: {error}") from error
        if seat.fingerprint != lab.fingerprint:
            raise InquiryError(
                f"{journal.parent} holds the players of another guide, other equations or other arguments. "
                "Start the server as it was started then, or give another --log-dir."
            )
        os.truncate(journal, len(stored) - len(torn))  # half a line was never answered
        by_id = {problem.id: problem for problem in lab.problems}
        player = cls(lab, seat, journal, [by_id[name] for name in seat.problems], calls)
        player._replay(0)
        return player

    @property
    def chat(self) -> Conversation:
        return self.chats[-1]

    @property
    def is_person(self) -> bool:
        return self.seat.pseudonym is not None

    @property
    def is_playing(self) -> bool:
        return self.chat.episode.ask() is not None

    @property
    def is_done(self) -> bool:
        return len(self.chats) == len(self.problems) and not self.is_playing

    def take(self, name: str, arguments: dict[str, Any]) -> None:
        """Plays and stores one call. If it cannot be played, raises `InquiryError` and changes nothing.

        An unusable step counts against an agent, as it does against a model. For a person it is taken back.
        """
        if name == NEXT and (self.is_playing or self.is_done):
            raise InquiryError("There is no next equation to start now.")
        if name != NEXT and not self.is_playing:
            raise InquiryError("This episode is over.")
        name, arguments = storable(name), {storable(key): _flat(one) for key, one in arguments.items()}
        self._play(name, arguments)
        try:
            if self.is_person and name != GIVE_UP and (slip := self.chat.rejection):
                raise InquiryError(f"That was not sent, because {slip.problem}.")
            _append(self.journal, [name, arguments])
        except (InquiryError, OSError):
            self._replay(len(self.chats) - 1 - (name == NEXT))
            raise
        self.calls.append((name, arguments))

    async def stored(self) -> None:
        """Waits until the journal would outlast a power cut. Other players are answered meanwhile."""
        with self.journal.open("ab") as file:
            await to_thread.run_sync(os.fsync, file.fileno())

    def _replay(self, first: int) -> None:
        """Plays the stored calls again, from the start of the episode at this index."""
        calls = [(NEXT, {}), *self.calls]
        start = [place for place, (name, _) in enumerate(calls) if name == NEXT][first]
        del self.chats[first:]
        for name, arguments in calls[start:]:
            self._play(name, arguments)

    def _play(self, name: str, arguments: dict[str, Any]) -> None:
        if name == GIVE_UP and self.is_person:
            self.chat.episode.stop("stopped")
            return
        if name == NEXT:
            episode, briefing = self.lab.episode(self.problems[len(self.chats)])
            self.chats.append(Conversation(episode, briefing, "tools", True, RoleFunctions({})))
        chat = self.chat
        call = ToolCall(name, arguments, f"call{len(chat.messages)}")
        try:
            run_now(chat.start() if name == NEXT else chat.play("", [call], cut_off=False))
        except Exception as error:
            # The message is for the host alone, since a simulator's might show how it works.
            logger.error("An episode ends with an error, and gets no score: %s", error)
            chat.episode.stop("error", str(error))


def _flat(value: object) -> object:
    """A value that any log can hold. A list or an object becomes its JSON, which is read the same way."""
    if isinstance(value, list | dict):
        return json.dumps(value)
    return storable(value) if isinstance(value, str) else value


def _append(journal: Path, entry: object) -> None:
    """Adds one line or, if that fails, nothing."""
    size = journal.stat().st_size if journal.exists() else 0
    try:
        with journal.open("ab") as file:
            file.write(json.dumps(entry).encode() + b"\n")
    except OSError:
        os.truncate(journal, size)
        raise
