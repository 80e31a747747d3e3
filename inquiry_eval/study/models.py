"""A model with its settings, and which of those settings can change a result."""

import os
from dataclasses import dataclass, field
from typing import Any

# Where and how fast a model runs. Changing one of these keeps the finished work.
OPERATIONAL_ARGS = frozenset(
    {
        *("host", "port", "timeout", "client_timeout", "retry_delay", "lazy_init", "configure_logging"),
        *("device", "devices", "tensor_parallel_size", "pipeline_parallel_size", "data_parallel_size"),
        *("gpu_memory_utilization", "max_num_seqs", "batch_size", "enforce_eager", "download_dir"),
        *("enable_prefix_caching", "enable_prompt_tokens_details"),
    }
)
_OPERATIONAL_SETTINGS = frozenset(
    {
        *("max_connections", "adaptive_connections", "max_retries", "batch", "cache", "cache_prompt"),
        *("timeout", "attempt_timeout", "stream_idle_timeout"),
    }
)
_HEADERS = frozenset({"default_headers", "extra_headers"})  # these carry keys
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
        return [
            self.name,
            _without(self.args, OPERATIONAL_ARGS | _HEADERS),
            _without(self.generation, _OPERATIONAL_SETTINGS | _HEADERS),
        ]


def _without(values: dict[str, Any], names: frozenset[str]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in names}
