"""Users' own equations, from files and Hugging Face datasets. docs/equation-files.md is the manual."""

from inquiry_eval.datasets.files.rows import equation_from, to_row
from inquiry_eval.datasets.files.sources import load_equations, names_a_source

__all__ = ["equation_from", "load_equations", "names_a_source", "to_row"]
