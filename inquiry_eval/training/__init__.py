"""The episodes as a training environment, and logs as demonstrations."""
