"""Which generation settings and model arguments can change a result.

Two runs that differ only in the others are the same run: a study keeps its finished work, and a report
pools them. A study's cell keys are digests of what is kept here, so a change to these lists outdates cells.
"""

from collections.abc import Mapping
from typing import Any

# Where a model runs, and how fast.
OPERATIONAL_ARGS = frozenset(
    {
        *("host", "port", "timeout", "client_timeout", "retry_delay", "lazy_init", "configure_logging"),
        *("device", "devices", "tensor_parallel_size", "pipeline_parallel_size", "data_parallel_size"),
        *("gpu_memory_utilization", "max_num_seqs", "batch_size", "enforce_eager", "download_dir"),
        *("enable_prefix_caching", "enable_prompt_tokens_details"),
    }
)
# How calls are sent. `cache` is one of them: it gives back what this model answered to this very request.
_OPERATIONAL_SETTINGS = frozenset(
    {
        *("max_connections", "adaptive_connections", "max_retries", "batch", "cache", "cache_prompt"),
        *("timeout", "attempt_timeout", "stream_idle_timeout"),
    }
)
_HEADERS = frozenset({"default_headers", "extra_headers"})  # these carry keys


def decisive_settings(generation: Mapping[str, Any]) -> dict[str, Any]:
    """The generation settings that can change a result.

    Args:
        generation: Fields of Inspect's `GenerateConfig`, by name.
    """
    return _without(generation, _OPERATIONAL_SETTINGS | _HEADERS)


def decisive_args(args: Mapping[str, Any]) -> dict[str, Any]:
    """The model arguments that can change a result.

    Args:
        args: As given to Inspect with `-M`.
    """
    return _without(args, OPERATIONAL_ARGS | _HEADERS)


def _without(values: Mapping[str, Any], names: frozenset[str]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in names}
