"""Blind samples of Thoughts for people to label, and their agreement with the stored labels."""
