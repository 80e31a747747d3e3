"""The errors that users see."""

import difflib
from collections.abc import Iterable


class InquiryError(ValueError):
    """Bad input. The message names the cause and is fit to show as it is."""


class Unreadable(InquiryError):
    """Text that is not one whole equation, expression or value."""


def unknown(what: str, name: object, known: Iterable[str]) -> InquiryError:
    """The error for a name that is not among the known ones, with a suggestion for a near miss."""
    choices = list(known)
    by_folded = {choice.casefold(): choice for choice in choices}
    near = difflib.get_close_matches(str(name).casefold(), by_folded, n=1, cutoff=0.6)
    suggestion = f" Did you mean {by_folded[near[0]]!r}?" if near else ""
    listed = ", ".join(choices[:40]) + (", and more" if len(choices) > 40 else "")
    return InquiryError(f"Unknown {what} {name!r}.{suggestion} Choose from: {listed}.")


def excerpt(text: str, length: int = 40) -> str:
    """One short line of someone else's text, for use in a message."""
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length else line[: length - 1] + "…"


def counted(count: int, noun: str) -> str:
    """A count with its noun, for use in a message: `1 cell`, or `1,200 cells`."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
