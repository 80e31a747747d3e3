"""A model with its settings."""

import os
from dataclasses import dataclass, field
from typing import Any

from inquiry_eval.inspect_ext.same_run import decisive_args, decisive_settings

_IN_PROCESS = ("hf", "transformer_lens", "nnterp")


@dataclass(frozen=True)
class ModelSpec:
    name: str
    label: str
    args: dict[str, Any] = field(default_factory=dict)
    """As Inspect's `-M`."""
    generation: dict[str, Any] = field(default_factory=dict)
    """Fields of Inspect's `GenerateConfig`."""
    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    api_key_env: str | None = None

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

    @property
    def identity(self) -> list[object]:
        return [self.name, decisive_args(self.args), decisive_settings(self.generation)]
