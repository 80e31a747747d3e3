"""Reads the models of a study file."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from inspect_ai.model import GenerateConfig, get_model

from inquiry_eval.errors import InquiryError, excerpt, unknown
from inquiry_eval.learners.players import learner
from inquiry_eval.study.models import ModelSpec
from inquiry_eval.study.source import Written

GENERATION_KEYS = tuple(GenerateConfig.model_fields)
_TEXT_KEYS = ("base_url", "api_key", "api_key_env")
_COUNTS = ("max_tokens", "max_connections")
_SECRET = re.compile(r"(?:^|_)(?:api_key|access_key|secret|password|hf_token|auth_token)$|^token$")
# Only for suggestions, and to spare a look-up: Inspect decides on any other name.
_USUAL_PROVIDERS = (
    *("inquiry", "vllm", "openai", "openai-api", "anthropic", "google", "mistral", "grok", "groq", "hf"),
    *("ollama", "sglang", "together", "openrouter", "fireworks", "bedrock", "azureai", "mockllm"),
    *("transformer_lens", "nnterp"),
)


def read_generation(entries: Mapping[str, Written]) -> dict[str, Any]:
    settings = {}
    for name in (name for name in entries if name in GENERATION_KEYS):
        written = entries[name]
        if name in _COUNTS and not isinstance(written.value, list):
            written.whole(name, 10**9)
        try:
            config = GenerateConfig.model_validate({name: written.value})
        except ValueError:
            advice = " To compare values, list the model once for each, with a label."
            raise written.mistake(
                f"{name} cannot be {excerpt(repr(written.value))}.{advice * isinstance(written.value, list)}"
            ) from None
        settings[name] = config.model_dump(mode="json", exclude_unset=True)[name]
    return settings


def read_model(written: Written, shared_generation: Mapping[str, Any]) -> ModelSpec:
    """From a model's name, or from a mapping that holds it."""
    if not isinstance(written.value, dict):
        name = _model_name(written)
        return ModelSpec(name, name, generation=dict(shared_generation))
    entries = written.entries("A model", ("model", "label", "args", *_TEXT_KEYS, *GENERATION_KEYS))
    if "model" not in entries:
        raise written.mistake("This entry needs a line such as `model: openai/gpt-4o`.")
    name = _model_name(entries["model"])
    given = entries["args"].entries("args") if "args" in entries else {}
    args = {key.replace("-", "_") if "." not in key else key: value for key, value in given.items()}
    entries = {key: args.pop(key) for key in _TEXT_KEYS if key in args} | entries
    texts = {key: entries[key].text(key) for key in _TEXT_KEYS if key in entries}
    if "base_url" in texts and not texts["base_url"].startswith(("http://", "https://")):
        raise entries["base_url"].mistake("base_url must look like http://127.0.0.1:8000/v1.")
    if "api_key_env" in texts and not texts["api_key_env"].isidentifier():
        raise entries["api_key_env"].mistake("api_key_env takes the name of a variable, such as MY_API_KEY.")
    if secret := next(filter(_SECRET.search, args), None):
        raise args[secret].mistake(f"{secret} could end up in a log. Set it in the environment instead.")
    model = ModelSpec(
        name,
        entries["label"].text("label") if "label" in entries else name,
        json.loads(json.dumps({key: value.value for key, value in args.items()})),
        {**shared_generation, **read_generation(entries)},
        **texts,
    )
    if model.needs_server and "host" in args and args["host"].value not in ("127.0.0.1", "localhost"):
        raise args["host"].mistake("A study's own server listens on 127.0.0.1. For another, give base_url.")
    if model.needs_server and "timeout" in args:
        args["timeout"].whole("timeout", 10**6)
    return model


def _model_name(written: Written) -> str:
    name = written.text("A model")
    provider, _, rest = name.partition("/")
    if not rest:
        raise written.mistake(f"Write the model {excerpt(name)!r} as provider/name, such as openai/gpt-4o.")
    try:
        if provider == "inquiry":
            learner(rest)
        elif provider not in _USUAL_PROVIDERS and not _is_provider(name):
            raise unknown("model provider", excerpt(provider), _USUAL_PROVIDERS)
    except InquiryError as error:
        raise written.mistake(error) from None
    return name


def _is_provider(name: str) -> bool:
    # A missing key or package is not a mistake in the file.
    with suppress(Exception):
        try:
            get_model(name, memoize=False)
        except ValueError as error:
            return "not recognized" not in str(error)
    return True
