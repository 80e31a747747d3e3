"""Equations whose difficulty is a parameter. docs/ladder.md states the rules."""
