"""Keeps a study's log folder, which is all the state that a study has.

`ledger.py` gives each cell a folder with a card that names it, and sets outdated cells aside. `attempts.py`
reads the logs in a cell's folder, and counts what is finished and what is left. Start with `ledger.py`.

Other folders may use every name in those two modules that has no leading underscore.
"""
