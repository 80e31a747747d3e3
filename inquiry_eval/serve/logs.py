"""Writes one ordinary Inspect log for each player, from the episodes that the journal holds."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import anyio
from anyio import to_process, to_thread
from inspect_ai import score
from inspect_ai.log import (
    EvalConfig,
    EvalDataset,
    EvalError,
    EvalLog,
    EvalSample,
    EvalSpec,
    EvalStats,
    read_eval_log,
    write_eval_log,
)

from inquiry_eval.chat.conversation import Conversation
from inquiry_eval.datasets.problems import Problem
from inquiry_eval.inspect_ext.building.assembly import sample_for, task_for
from inquiry_eval.inspect_ext.logs import STORE_KEY
from inquiry_eval.inspect_ext.playing.messages import to_inspect
from inquiry_eval.inspect_ext.scoring.scorers import all_scorers
from inquiry_eval.serve.player import Player
from inquiry_eval.serve.room import Room

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_ROUNDS = 10.0
_PROGRESS = "inquiry_progress"
_NO_SCORE = {
    None: "Cancelled: the player has not finished this episode.",
    "error": "The guide or the world failed. The server prints why each time that it starts.",
}


class _Progress(NamedTuple):
    """How much of a journal a log holds."""

    episodes_over: int = 0
    calls: int = 0
    """0 in a log that was written while the player might still go on."""


class Logbook:
    """Keeps each player's log up with the journal. A log that is up to date is left as it is."""

    def __init__(self, room: Room, arguments: Mapping[str, Any]) -> None:
        self._room, self._arguments = room, {"guide": room.lab.name, **arguments}
        self._task = task_for(room.lab)
        self._logged: dict[Path, _Progress] = {}
        for player in room.players.values():
            with suppress(FileNotFoundError):
                header = read_eval_log(self._location(player), header_only=True)
                self._logged[player.journal] = _Progress(*(header.eval.metadata or {})[_PROGRESS])

    async def keep_up(self) -> None:
        """Logs the episodes as they end."""
        while True:
            await anyio.sleep(SECONDS_BETWEEN_ROUNDS)
            await self.catch_up(is_closing=False)

    async def catch_up(self, is_closing: bool) -> None:
        # While people play, the scoring is done in another process, so that none of them waits for it.
        run = to_thread.run_sync if is_closing else to_process.run_sync
        for player in list(self._room.players.values()):
            is_final = is_closing or player.is_done
            now = _Progress(len(player.chats) - player.is_playing, len(player.calls) if is_final else 0)
            if now > self._logged.get(player.journal, _Progress()):
                try:
                    await run(_score_and_write, self._log_of(player, now), self._location(player))
                    self._logged[player.journal] = now
                except Exception as error:
                    logger.warning("A log was not written, but its journal is safe: %r", error)

    def _location(self, player: Player) -> Path:
        opened = player.seat.opened.replace(":", "-")
        return self._room.folder / f"{opened}_serve_{player.journal.stem[:12]}.eval"

    def _log_of(self, player: Player, progress: _Progress) -> EvalLog:
        task, seat, name = self._task, player.seat, player.journal.stem
        spec = EvalSpec(
            created=seat.opened,
            eval_id=name,
            run_id=f"{seat.fingerprint}-{seat.model.replace('/', '-')}",  # one for a whole cohort
            task_id=name,
            task=f"inquiry_eval/inquiry_{player.lab.name}",
            task_registry_name="inquiry_eval/inquiry",
            task_display_name=task.display_name,
            task_version=task.version,
            task_args=self._arguments,
            dataset=EvalDataset(
                name=task.dataset.name, samples=len(seat.problems), sample_ids=[*seat.problems]
            ),
            model=seat.model,
            tags=[seat.pseudonym] if seat.pseudonym else None,
            config=EvalConfig(epochs=1),
            packages={"inspect_ai": version("inspect_ai")},
            metadata={**(task.metadata or {}), _PROGRESS: list(progress)},
            viewer=task.viewer,
            headline_metric=task.headline_metric,
        )
        played = zip(player.problems, player.chats, strict=False)
        samples = [_sample(player, problem, chat, bool(progress.calls)) for problem, chat in played]
        return EvalLog(
            status="success",
            eval=spec,
            stats=EvalStats(started_at=seat.opened, completed_at=seat.opened),
            samples=samples,
        )


def _sample(player: Player, problem: Problem, chat: Conversation, is_final: bool) -> EvalSample:
    """An agent that left in mid-episode has no answer, as in any eval. A person's episode is unfinished."""
    sample, record = sample_for(problem, player.lab), chat.episode.record
    if is_final and not player.is_person:
        record = replace(record, end=record.end or "stopped")
    why = _NO_SCORE.get(record.end)
    return EvalSample(
        id=problem.id,
        epoch=1,
        uuid=f"{player.journal.stem}-{player.chats.index(chat)}",
        input=sample.input,
        target=sample.target,
        messages=list(map(to_inspect, chat.messages)),
        metadata={**(sample.metadata or {}), "position": player.chats.index(chat) + 1}
        | ({"player": player.seat.pseudonym} if player.is_person else {}),
        # The scorers give no score to an episode that ends with an error.
        store={STORE_KEY: replace(record, end=record.end or "error").to_json()},
        error=EvalError(message=why, traceback="", traceback_ansi="") if why else None,
    )


def _score_and_write(log: EvalLog, location: Path) -> None:
    log = score(log, all_scorers(), action="overwrite", display="log", copy=False)
    draft = location.with_suffix(".new")
    write_eval_log(log, draft, format="eval")
    draft.replace(location)
