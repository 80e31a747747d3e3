"""Renders episodes as messages, and reads replies as steps. Nothing here decides what happens next."""
