"""Finds guides and equation sets through pluggy."""
