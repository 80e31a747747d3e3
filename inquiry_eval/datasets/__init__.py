"""Equation sets: the built-in ones, users' files, and variations on any of them."""
