"""The settings of each request: the run's own, what we add to them, and what a server has refused."""

import copy
import logging
import re
from typing import NamedTuple

from inspect_ai.model import GenerateConfig, Model

logger = logging.getLogger(__name__)

_ATTEMPT_SECONDS = 900
# What a server says when it refuses a request, the setting that mends it, and its new value.
_REMEDIES = (
    (re.compile(r"top_p must be 1", re.I), "top_p", 1.0),
    (re.compile(r"\btemperature\b", re.I), "temperature", None),
    (re.compile(r"\bstop(?:_seq\w*)?\b", re.I), "stop_seqs", None),
)
_CANNOT_SAMPLE_GREEDILY = "do_sample=False"  # transformers' own advice, when the temperature is 0

# Inspect would retry for ever. No max_tokens is set, since reasoning models need many.
TASK_CONFIG = GenerateConfig(temperature=0, max_retries=5)


class Draw(NamedTuple):
    """One among several independent answers to the same prompt."""

    number: int
    temperature: float


class Request(NamedTuple):
    model: Model
    config: GenerateConfig


class RequestSettings:
    """Inspect shows the run's settings only in the record of a call, so we add to them after the first."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._greedy_model: Model | None = None
        self._in_force: GenerateConfig | None = None
        self._seed: int | None = None
        self._mended: dict[str, float | None] = {}

    def request(self, stops: list[str] | None, draw: Draw | None) -> Request:
        config, in_force = GenerateConfig(), self._in_force
        if in_force and not in_force.stop_seqs and "stop_seqs" not in self._mended:
            config.stop_seqs = stops
        # A batch may take a day, and would be billed again for each retry.
        if in_force and not in_force.batch and in_force.attempt_timeout is None:
            config.attempt_timeout = _ATTEMPT_SECONDS
        if draw is None:
            return Request(self._greedy_model or self._model, config)
        # A cache, or the same seed, would give the same answer to every draw.
        config.cache = False
        if self._seed is not None:
            config.seed = self._seed + draw.number + 1
        if "temperature" not in self._mended:
            config.temperature = draw.temperature
        return Request(self._model, config)

    def learn(self, logged: GenerateConfig, draw: Draw | None) -> None:
        """Takes the settings that Inspect logged for a call."""
        if self._seed is None:
            self._seed = logged.seed
        if self._in_force is None and draw is None:
            self._in_force = logged

    def mend(self, refused: Request, logged: GenerateConfig, said: str, status: int | None) -> bool:
        """Changes the setting of which the server complained. Says whether to ask again."""
        is_a_draw = refused.config.temperature is not None
        if (
            _CANNOT_SAMPLE_GREEDILY in said
            and getattr(refused.model.api, "do_sample", False)
            and not is_a_draw
        ):
            # These are copies, since a draw must still sample, and so must a later run of this model.
            self._greedy_model = _with_config(self._model, logged)
            self._greedy_model.api = copy.copy(self._model.api)
            setattr(self._greedy_model.api, "do_sample", False)  # noqa: B010 (only the hf provider has it)
            return True
        if status not in (400, 422):
            return False
        for complaint, name, value in _REMEDIES:
            if complaint.search(said) and getattr(logged, name) != value:
                self._change(name, value, logged)
                return True
        return False

    def _change(self, name: str, value: float | None, logged: GenerateConfig) -> None:
        if name not in self._mended:
            how = "left out" if value is None else f"set to {value:g}"
            logger.warning("The server refused the setting %s, so it is %s from here on.", name, how)
        self._mended[name] = value
        self._model = _with_config(self._model, (self._in_force or logged).model_copy(update=self._mended))


def _with_config(model: Model, config: GenerateConfig) -> Model:
    """A config cannot unset what the eval's own sets, but a copy of the model does not inherit that."""
    changed = copy.copy(model)
    changed.config = config
    return changed
