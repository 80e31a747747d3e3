"""Turns the text of one formula into a tree, whole or not at all, and writes trees and numbers as text.

Start with `tree.py`, and then `parser.py`. Text goes through `notation.py` (Unicode and LaTeX to plain
characters), `tokens.py` (with `names.py` and `functions.py`), the parser, and the limits in `size.py`.
`lists.py` rewrites a list of cases as one formula for the parser.

Other folders may use all of `tree` and `numbers`, and:

- `parser`: `parse_expression`, `parse_normalised`
- `lists`: `as_one_formula`, `HAS_CONDITION`
- `names`: `Names`
- `notation`: `normalise`, `without_special_tokens`, `FRACTION`
- `functions`: `BUILT_IN`, `LIBRARY_FUNCTIONS`
- `tokens`: `BRACKETS`, `closing_bracket`
"""
