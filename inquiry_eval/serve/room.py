"""Everyone who plays at one server, and which equations each gets."""

import hashlib
import re
import unicodedata
from datetime import UTC, datetime
from pathlib import Path

from inquiry_eval import limits
from inquiry_eval.errors import InquiryError
from inquiry_eval.lab.lab import Lab
from inquiry_eval.seeding import shuffled
from inquiry_eval.serve.player import Player, Seat
from inquiry_eval.steps import Polled


class Room:
    """Holds the players, and takes up those whose journals are in the folder.

    Nothing here waits or runs in a thread, so requests take turns and need no lock.

    Args:
        lab: The guide and its equations.
        folder: Where the logs go. The journals go in a folder inside it.
        cohort: People are logged as the model `human/COHORT`.
        episodes: The most equations that a player gets.
        max_players: The most people and agents.
    """

    def __init__(
        self, lab: Lab, folder: Path, cohort: str, episodes: int, max_players: int = limits.PLAYERS
    ) -> None:
        self.lab, self.folder = lab, folder
        self._cohort, self._episodes, self._max_players = _model("human", cohort), episodes, max_players
        self._pool = shuffled([problem.id for problem in lab.problems], "serve", lab.settings.seed)
        self._opened = datetime.now(UTC).isoformat(timespec="seconds")
        self._journals = folder / "journals"
        self._journals.mkdir(parents=True, exist_ok=True)
        self.players = {file.stem: Player.load(lab, file) for file in sorted(self._journals.glob("*.jsonl"))}
        """By the hash of each one's key. The key itself is not stored."""

    def find(self, key: str) -> Player | None:
        return self.players.get(_hashed(key))

    def seat_person(self, key: str, pseudonym: str) -> Player:
        pseudonym = " ".join(unicodedata.normalize("NFC", pseudonym).split())
        if not (0 < len(pseudonym) <= limits.PSEUDONYM_CHARACTERS and pseudonym.isprintable()):
            raise InquiryError(f"Choose a pseudonym of 1 to {limits.PSEUDONYM_CHARACTERS} plain characters.")
        if any(
            pseudonym.casefold() == (one.seat.pseudonym or "").casefold() for one in self.players.values()
        ):
            raise InquiryError("Someone has that pseudonym already. Choose another.")
        return self._seat(key, self._cohort, pseudonym)

    def seat_agent(self, key: str, name: str) -> Player:
        return self._seat(key, _model("agent", name), None)

    def _seat(self, key: str, model: str, pseudonym: str | None) -> Player:
        if len(self.players) >= self._max_players:
            raise InquiryError(f"This server is full: it takes {self._max_players} players.")
        taken = {one.seat.number for one in self.players.values() if one.seat.model == model}
        number = min(set(range(len(taken) + 1)) - taken)
        problems = [self._pool[place] for place in balanced_order(len(self._pool), number)[: self._episodes]]
        seat = Seat(model, pseudonym, number, problems, self.lab.fingerprint, self._opened)
        player = Player.create(self.lab, seat, self._journals / f"{_hashed(key)}.jsonl")
        self.players[player.journal.stem] = player
        return player


def check_servable(lab: Lab) -> None:
    """Raises `InquiryError` if the episodes need a sandbox or a model, since a server has neither."""
    if lab.settings.python:
        raise InquiryError("inquiry serve runs no player's code. Leave out python=true.")
    if lab.roles or any(lab.episode(one)[1].rehearsal.count(Polled) for one in lab.one_of_each_size()):
        raise InquiryError(f"The guide {lab.name} consults or polls a model, and inquiry serve has none.")


def balanced_order(count: int, seat: int) -> list[int]:
    """A row of a Williams square, in which each item comes in each place, and after each other, as often.

    The rows repeat after `count` seats or, if that is odd, after twice as many.
    """
    way = -1 if count % 2 and seat // count % 2 else 1
    zigzag = ((place + 1) // 2 if place % 2 else -(place // 2) for place in range(count))
    return [(seat + way * step) % count for step in zigzag]


def _model(provider: str, name: str) -> str:
    if not re.fullmatch(r"\w[\w.+-]{0,59}", name, re.ASCII):
        raise InquiryError("The name of a cohort or an agent has up to 60 letters, digits, . + - or _.")
    return f"{provider}/{name}"


def _hashed(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()[:32]
