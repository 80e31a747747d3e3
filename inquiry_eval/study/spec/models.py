"""A model as a study file lists it: its name, its settings and its price."""

import json
import math
import os
import re
from typing import Annotated, Any, Self

from inspect_ai.model import GenerateConfig, ModelUsage, get_model
from pydantic import AfterValidator, Field, field_validator, model_validator

from inquiry_eval.errors import excerpt, unknown
from inquiry_eval.inspect_ext.servers.same_run import decisive_args, decisive_settings
from inquiry_eval.inspect_ext.usage import tokens_written
from inquiry_eval.learners.players import learner
from inquiry_eval.study.spec.schema import Count, FileMapping, Mistake, Name

GENERATION_KEYS = tuple(GenerateConfig.model_fields)
_EPISODES_PER_CONNECTION = 6
_IN_PROCESS = ("hf", "transformer_lens", "nnterp")
_SECRET = re.compile(r"(?:^|_)(?:api_key|access_key|secret|password|hf_token|auth_token)$|^token$")
# These are accepted at once, and suggested for a misspelling. Inspect is asked about any other provider.
_USUAL_PROVIDERS = (
    *("inquiry", "vllm", "openai", "openai-api", "anthropic", "google", "mistral", "grok", "groq"),
    *("ollama", "sglang", "together", "openrouter", "fireworks", "bedrock", "azureai", "mockllm"),
    *_IN_PROCESS,
)


def _checked_generation(written: dict[str, Any]) -> dict[str, Any]:
    settings = {}
    for name, value in written.items():
        try:
            config = GenerateConfig.model_validate({name: value})
        except ValueError:
            cause = f"{name} cannot be {excerpt(repr(value))}."
            if isinstance(value, list):
                cause += " To compare values, list the model once for each, with a label."
            raise Mistake(cause, name) from None
        if name in ("max_tokens", "max_connections") and not _is_count(value):
            raise Mistake(f"{name} must be a whole number of at least 1.", name)
        settings[name] = config.model_dump(mode="json", exclude_unset=True)[name]
    return settings


def _is_count(value: object) -> bool:
    return type(value) is int and value >= 1


Generation = Annotated[dict[str, Any], AfterValidator(_checked_generation)]
Dollars = Annotated[float, Field(strict=True, ge=0)]


class Price(FileMapping):
    """Dollars for a million tokens. Reading and writing the provider's cache cost as `input` if not given."""

    input: Dollars
    output: Dollars
    cached_input: Dollars | None = None
    cache_write: Dollars | None = None

    @property
    def is_free(self) -> bool:
        return not any((self.input, self.output, self.cached_input, self.cache_write))

    def of(self, usage: ModelUsage) -> float:
        """The cost of that usage, in dollars."""
        reading = self.input if self.cached_input is None else self.cached_input
        writing = self.input if self.cache_write is None else self.cache_write
        return (
            self.input * max(0, usage.input_tokens)
            + self.output * tokens_written(usage)
            + reading * (usage.input_tokens_cache_read or 0)
            + writing * (usage.input_tokens_cache_write or 0)
        ) / 1e6


class ModelSpec(FileMapping):
    """A model and how to call it. The file gives either its name alone, or a mapping with these keys."""

    gathers = {"generation": GENERATION_KEYS}  # noqa: RUF012

    name: Name = Field(alias="model")
    label: Name
    args: dict[str, Any] = Field(default_factory=dict)
    """Model arguments, as given to Inspect with `-M`."""
    generation: Generation
    max_samples: Count | None = None
    base_url: Name | None = None
    api_key: Name | None = Field(default=None, repr=False)
    api_key_env: Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, written: Any) -> Any:
        """Turns a name alone into a mapping. Pydantic runs this before the validator of `FileMapping`."""
        entry = dict(written) if isinstance(written, dict) else {"model": written}
        entry["label"] = entry.get("label") or entry.get("model")
        if isinstance(entry.get("args"), dict):
            given = {str(key): value for key, value in entry["args"].items() if value is not None}
            args = {key if "." in key else key.replace("-", "_"): value for key, value in given.items()}
            lifted = {key: args.pop(key) for key in ("base_url", "api_key", "api_key_env") if key in args}
            entry = lifted | entry | {"args": json.loads(json.dumps(args))}
        return entry

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        provider, _, rest = name.partition("/")
        if not rest:
            raise ValueError(f"Write the model {excerpt(name)!r} as provider/name, such as openai/gpt-4o.")
        if provider == "inquiry":
            learner(rest)
        elif provider not in _USUAL_PROVIDERS and not _has_provider(name):
            raise unknown("model provider", excerpt(provider), _USUAL_PROVIDERS)
        return name

    @model_validator(mode="after")
    def _check_access(self) -> Self:
        if self.base_url and not self.base_url.startswith(("http://", "https://")):
            raise Mistake("base_url must look like http://127.0.0.1:8000/v1.", "base_url")
        if self.api_key_env and not self.api_key_env.isidentifier():
            raise Mistake("api_key_env takes the name of a variable, such as MY_API_KEY.", "api_key_env")
        if secret := next(filter(_SECRET.search, self.args), None):
            raise Mistake(
                f"{secret} could end up in a log. Set it in the environment instead.", "args", secret
            )
        if self.needs_server and self.args.get("host", "localhost") not in ("127.0.0.1", "localhost"):
            cause = "A study's own server listens on 127.0.0.1. For another, give base_url."
            raise Mistake(cause, "args", "host")
        if self.needs_server and not _is_count(self.args.get("timeout", 1)):
            raise Mistake("timeout must be a whole number of seconds.", "args", "timeout")
        return self

    @property
    def provider(self) -> str:
        return self.name.partition("/")[0]

    @property
    def needs_server(self) -> bool:
        """Whether the study must start vLLM for it."""
        has_address = self.base_url or self.args.get("port") or os.environ.get("VLLM_BASE_URL")
        return self.provider == "vllm" and not has_address

    @property
    def loads_weights(self) -> bool:
        """Whether a worker process holds the model itself."""
        return self.provider in _IN_PROCESS

    def open_episodes(self, to_run: int) -> int | None:
        """How many episodes to keep open at once: Inspect's `max_samples`. None leaves that to Inspect."""
        connections = self.generation.get("max_connections")
        if self.max_samples or connections in (None, 1):
            return self.max_samples
        # Connections stand idle while the last few episodes finish, so they run in large, equal waves.
        waves = math.ceil(to_run / (_EPISODES_PER_CONNECTION * connections))
        return math.ceil(to_run / waves) if waves else None

    @property
    def identity(self) -> tuple[str, dict[str, Any], dict[str, Any]]:
        """Its name, and the arguments and generation settings that can change a result."""
        return self.name, decisive_args(self.args), decisive_settings(self.generation)

    def at(self, base_url: str, api_key: str | None = None) -> Self:
        """Returns the same model, served at that address."""
        return self.model_copy(update={"base_url": base_url, "api_key": api_key, "api_key_env": None})


def _has_provider(name: str) -> bool:
    try:
        get_model(name, memoize=False)
    except Exception as error:
        return "not recognized" not in str(error)  # a missing key or package is no mistake in the file
    return True
