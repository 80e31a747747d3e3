"""Reads users' own equations from files and Hugging Face datasets. docs/equation-files.md is the manual.

Start with `sources.py`. It hands a file to the reader of its format (`tables.py`, `workbooks.py`,
`documents.py` or `arrow.py`), which finds the rows in it. `rows.py` then makes an equation of each row:
`columns.py` says what a heading means, and `formulas.py`, `variables.py`, `notations.py` and `cells.py` read
the cells.

Other folders may use `sources.load_equations` and `names_a_source`, and `rows.equation_from` and `to_row`.
For a table of another kind there are `tables.delimited_rows` and `by_heading`, and `workbooks.sheet_rows` and
`SUFFIXES`.
"""
