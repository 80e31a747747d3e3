"""Plays the episodes that a study has left.

Start with `runner.py`. It hands batches of cells to `pool.py` (this machine) or `cluster.py` (Dask). Each
`worker.py` process runs one cell at a time with `evaluation.py`, while `monitor.py` follows the eval from
inside. `vllm_server.py` starts a local server where a model needs one.

Other folders may use `run_study`, `print_summary`, and the tables and messages of `display.py`.
"""
