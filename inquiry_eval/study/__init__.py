"""Runs a grid of models, guides and task arguments. Its interface is `inquiry study`; see docs/studies.md."""
