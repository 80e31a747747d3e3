"""Reads a study file, and expands it into cells. Nothing here calls a model or writes a file.

A variant is a guide with its task arguments, and a cell is one model under one variant. Start with
`study_file.py`, then `cells.py`. `task_kinds.py` is the only module that knows how kinds of task differ.

Other folders may use `read_study` and `Study`; `cells_of`, `Cell` and `file_name`; `Variant`
and `EpisodeKey`; `ModelSpec` and `Price`.
"""
