"""The settings of each request: the user's own, our defaults, and what the server has refused.

Our defaults depend on the model, so they cannot be in the task's config, where they would also look like the
user's own. A hook of Inspect's fills them in just before each request, when the user's settings are known.
"""

import copy
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import NamedTuple

from inspect_ai.event import ModelEvent
from inspect_ai.hooks import BeforeModelGenerate, Hooks, hooks
from inspect_ai.model import GenerateConfig, Model, get_model_info

from inquiry_eval.inspect_ext.servers.outages import latest_call, model_calls, values_under
from inquiry_eval.inspect_ext.servers.quirks import Meaning, means
from inquiry_eval.inspect_ext.servers.replies import holds_answer, holds_reasoning

logger = logging.getLogger(__name__)

# Inspect would retry for ever. No max_tokens is set, since reasoning models need many.
TASK_CONFIG = GenerateConfig(max_retries=5)

DRAW_KEY = "draw"
"""In the metadata of a call that is one of several draws: its number."""

# What a server complains of, the setting that mends it, and the setting's new value.
_REMEDIES: tuple[tuple[Meaning, str, float | None], ...] = (
    ("top_p is refused", "top_p", 1.0),
    ("temperature is refused", "temperature", None),
    ("stop strings are refused", "stop_seqs", None),
)


class Draw(NamedTuple):
    """One among several independent answers to the same prompt."""

    number: int
    temperature: float


class RequestSettings:
    """Decides the settings of one model's requests, from what its replies and errors have shown so far."""

    def __init__(self, model: Model) -> None:
        _register_hook()
        self._model, self.name = model, str(model)
        self._unsampled_model: Model | None = None
        self._users: GenerateConfig | None = None
        self._mended: dict[str, float | None] = {}
        self._is_known_to_reason = False
        self.has_reasoned = self.has_answered = False

    def is_greedy(self, draw: Draw | None) -> bool:
        """Whether a request gets temperature 0. That is the default for a learner that does not reason."""
        if draw:
            return draw.temperature == 0
        if self._users and self._users.temperature is not None:
            return self._users.temperature == 0
        return self._is_greedy_by_default()

    def _is_greedy_by_default(self) -> bool:
        # A name is only a guess, since a server can switch reasoning off. The first answer settles it.
        is_likely_to_reason = not self.has_answered and means(self.name, "model reasons")
        reasons = self.has_reasoned or self._is_known_to_reason or is_likely_to_reason
        return self._model.role is None and not reasons

    @contextmanager
    def request(self, stops: list[str] | None, draw: Draw | None) -> Iterator[Model]:
        """Gives the model to call. Within the block, its requests get these stop strings and this draw."""
        token = _REQUEST.set(_Request(self, stops, draw))
        try:
            yield self._unsampled_model if self._unsampled_model and self.is_greedy(draw) else self._model
        finally:
            _REQUEST.reset(token)

    def cover_other_calls(self) -> None:
        """Applies these settings to whatever else calls the model in this sample."""
        _REQUEST.set(_Request(self, is_ours=False))

    def fill_in(self, config: GenerateConfig, stops: list[str] | None, draw: Draw | None) -> None:
        """Adds our settings to the user's, in place. Inspect may pass the same config again, for a retry."""
        if self._users is None:
            self._users = config.model_copy()
            self._is_known_to_reason = _is_known_to_reason(self._model, config)
        config.stop_seqs = config.stop_seqs or stops
        if draw:
            config.temperature = draw.temperature
            if self._users.seed is not None:  # the same seed would give every draw the same answer
                config.seed = self._users.seed + draw.number + 1
        elif config.temperature is None and self._is_greedy_by_default():
            config.temperature = 0.0
        for name, value in self._mended.items():
            setattr(config, name, value)

    def learn_from(self, call: ModelEvent) -> None:
        """Notes whether this call's reply had reasoning, and whether it had an answer."""
        output = call.output
        if call.error or call.pending or output.empty or output.stop_reason == "content_filter":
            return
        if not self.has_reasoned:
            has_hidden_reasoning = bool(output.usage and output.usage.reasoning_tokens)
            self.has_reasoned = has_hidden_reasoning or holds_reasoning(output.message)
        if not self.has_answered and output.stop_reason not in ("max_tokens", "model_length"):
            self.has_answered = holds_answer(output.message)

    def mend(self, refused: Model, sent: GenerateConfig, said: str, status: int | None) -> bool:
        """Changes the setting of which the server complained. Returns whether to ask again."""
        if means(said, "sampling must be off") and refused is self._model and sent.temperature == 0:
            self._unsampled_model = _without_sampling(self._model, self._users or sent)
            return True
        if status not in (400, 422):
            return False
        for complaint, name, value in _REMEDIES:
            if means(said, complaint) and getattr(sent, name) != value:
                if name not in self._mended:
                    how = "left out" if value is None else f"set to {value:g}"
                    logger.warning("The server refused the setting %s, so it is %s from here on.", name, how)
                self._mended[name] = value
                return True
        return False


class _Request(NamedTuple):
    settings: RequestSettings
    stops: list[str] | None = None
    draw: Draw | None = None
    is_ours: bool = True


_REQUEST: ContextVar[_Request | None] = ContextVar("inquiry_request", default=None)


class _FillIn(Hooks):
    def enabled(self) -> bool:
        """True only inside our own samples, so other evals in the process are left alone."""
        return _REQUEST.get() is not None

    async def on_before_model_generate(self, data: BeforeModelGenerate) -> None:
        request = _REQUEST.get()
        if request is None or data.model_name != request.settings.name:
            return
        if not request.is_ours and (call := latest_call()) and call.model == data.model_name:
            request.settings.learn_from(call)
        request.settings.fill_in(data.config, request.stops, request.draw)


@cache
def _register_hook() -> None:
    """Registers the hook on first use. Inspect announces one that exists at start-up, in every eval."""
    hooks(name="request_settings", description="Fills in inquiry-eval's default settings.")(_FillIn)


def is_an_agents_call() -> bool:
    """Whether the call in progress is in one of our samples, and is made by other code than ours."""
    request = _REQUEST.get()
    return request is not None and not request.is_ours


def learner_has_answered() -> bool:
    """Whether this sample's learner has given more than reasoning, in any episode of the run."""
    request = _REQUEST.get()
    return request is not None and request.settings.has_answered


def decoding_sent() -> dict[str, float | None]:
    """The `temperature` and `max_tokens` with which this sample's learner was last asked, apart from draws.

    If earlier calls had another temperature, as before a model is seen to reason, they are counted too.
    """
    calls = [one for one in model_calls() if one.role is None and not one.error and not one.pending]
    calls = [one for one in calls if DRAW_KEY not in (one.metadata or {})] or calls
    if not calls:
        return {}
    alike = [one for one in calls if one.config.temperature == calls[-1].config.temperature]
    sent = _settings_sent(alike[0])
    if len(alike) < len(calls) and _settings_sent(calls[0]) != sent:
        sent["calls_at_another_temperature"] = len(calls) - len(alike)
    return sent


def _settings_sent(call: ModelEvent) -> dict[str, float | None]:
    """Reads the temperature from the raw request, if it was kept, since some providers leave it out."""
    sent: dict[str, float | None] = {"max_tokens": call.config.max_tokens}
    if call.config.temperature is None:
        sent["temperature"] = None
    elif call.call:
        # An input may be called temperature too, and then a tool's schema has that key.
        found = values_under(call.call.request, "temperature")
        sent["temperature"] = next((one for one in found if isinstance(one, int | float)), None)
    return sent


def _is_known_to_reason(model: Model, config: GenerateConfig) -> bool:
    """Whether the user's settings, or else Inspect's database of models, say that the model will reason."""
    if config.reasoning_effort is not None or config.reasoning_tokens is not None:
        return config.reasoning_effort != "none" and config.reasoning_tokens != 0
    info = get_model_info(model)
    # Its flag `reasoning` will not do: models that only can reason, or cannot at all, have it too.
    return info is not None and info.reasoning_effort_default not in (None, "none")


def _without_sampling(model: Model, config: GenerateConfig) -> Model:
    """A copy of an `hf/` model that takes temperature 0. The original must still sample, as for a draw."""
    unsampled = copy.copy(model)
    unsampled.config = config  # only the original inherits the eval's settings
    unsampled.api = copy.copy(model.api)
    setattr(unsampled.api, "do_sample", False)  # noqa: B010 (only the hf provider has it)
    return unsampled
