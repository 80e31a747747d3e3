"""Finds guides and equation sets through pluggy. The built-in ones register as any plugin does.

Start with `catalogue.py`, which collects them by name. `sources.py` loads a plugin and hashes its source.

Other folders may use:

- `catalogue`: `Catalogue`, `Entry` and `unregistered`
- `hooks`: `hookimpl`
"""
