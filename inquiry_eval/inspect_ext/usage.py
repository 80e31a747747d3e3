"""The one rule for reading a provider's token counts. A study's cap and a report's figures both use it."""

from inspect_ai.model import ModelUsage


def tokens_read(usage: ModelUsage) -> int:
    """All the input, with the part that was read from or written to the provider's cache."""
    return usage.input_tokens + (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)


def tokens_written(usage: ModelUsage) -> int:
    """All the output, with its reasoning.

    Some servers leave reasoning out of their count of the output. It then shows as a total that is larger
    than its parts, or as a count of reasoning that is larger than the output which should hold it.
    """
    output, reasoning = usage.output_tokens, usage.reasoning_tokens or 0
    if reasoning > output:
        output += reasoning
    return max(output, usage.total_tokens - tokens_read(usage))


def has_counts(usage: ModelUsage | None) -> bool:
    """Whether the counts can be believed. Every reply reads and writes something, so a zero means unknown.

    The uncached input is negative if a server claims to have cached more than the whole prompt.
    """
    if usage is None or usage.input_tokens < 0:
        return False
    return tokens_read(usage) > 0 and tokens_written(usage) > 0
