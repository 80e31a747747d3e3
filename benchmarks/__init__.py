"""Speed measurements, each a ratio within one run. docs/performance.md gives the figures."""
