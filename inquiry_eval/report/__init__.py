"""From logs to frames, comparisons and the report. Nothing here calls a model."""
