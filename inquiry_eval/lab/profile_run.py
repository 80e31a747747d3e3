"""Checks the arguments of a profile, and draws its items. It is to a profile what `Lab` is to episodes."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any

from inquiry_eval import limits
from inquiry_eval.errors import InquiryError, unknown
from inquiry_eval.lab.lab import TASK_VERSION
from inquiry_eval.lab.settings import Settings, as_typed
from inquiry_eval.profile.items import SKILLS
from inquiry_eval.profile.probe import Probe
from inquiry_eval.profile.suite import items_of

ARGUMENTS = ("skills", "count", "seed", "split", "protocol")
_USUAL_COUNT = 100


class ProfileRun:
    """The items that a profile's arguments ask for, by id. A bad argument raises `InquiryError`."""

    def __init__(self, arguments: Mapping[str, Any]) -> None:
        given = {name: value for name, value in arguments.items() if value is not None}
        if stray := [name for name in given if name not in ARGUMENTS]:
            raise InquiryError(f"{stray[0]} does not apply to a profile, which takes {', '.join(ARGUMENTS)}.")
        named = re.findall(r"[^,\s]+", as_typed(given.pop("skills", "")).lower())
        if stray := [name for name in named if name not in SKILLS]:
            raise unknown("skill", stray[0], SKILLS)
        skills, settings = [name for name in SKILLS if name in named] or SKILLS, Settings.read(given)
        count = settings.count or _USUAL_COUNT
        if count > limits.PROFILE_ITEMS:
            raise InquiryError(f"count is {count:,}, and a skill can have {limits.PROFILE_ITEMS:,} items.")
        self._protocol = settings.protocol
        self.changed = settings.changed() | ({} if len(skills) == len(SKILLS) else {"skills": list(skills)})
        """The arguments that differ from their defaults."""
        self.items = items_of(skills, count, settings.seed, settings.split)
        probes = map(self.probe, self.items)
        shown = [(one.messages[0].content, one.tools, one.record.item.key) for one in probes]
        self.fingerprint = _digest(TASK_VERSION, self._protocol, shown)

    def probe(self, name: str) -> Probe:
        """The item with this id, ready to be put to a learner."""
        return Probe(self.items[name], self._protocol)

    def about(self, name: str) -> dict[str, Any]:
        """What the figures need to know of an item. Its `item` is the same in every run that holds it."""
        item = self.items[name]
        kind = {"skill": item.question.skill, "difficulty": item.difficulty}
        return kind | {"chance": item.chance, "item": _digest(name, item.question)}


def _digest(*content: object) -> str:
    return hashlib.sha256(json.dumps(content, default=str).encode()).hexdigest()[:16]
