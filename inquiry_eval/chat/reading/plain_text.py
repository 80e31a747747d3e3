"""A reply without its reasoning, and without the tokens and tags that wrap its steps."""

import re

from inquiry_eval import limits
from inquiry_eval.chat.reading.reasoning import answer_spans
from inquiry_eval.equations.syntax.notation import without_special_tokens

# Tokens that wrap whole steps. `without_special_tokens` knows those that can also wrap an equation.
_ROUND_A_STEP = (
    r"<\|start\|>assistant|<\|channel\|>(?:final|commentary)|\[(?:TOOL_CALLS|END FINAL RESPONSE)\]"
    r"|</?(?:response|result|action|tools|(?:\w{1,16}:)?(?:tool|function)_?calls?)>"
)
_MAYBE_WRAPPING = re.compile(rf"(?P<known>\r\n|{_ROUND_A_STEP})|<[^<>\n]{{1,44}}>", re.IGNORECASE)
_ENDS_A_BOX = re.compile(r"/answer|end_of_box|box_end", re.IGNORECASE)
_PLAIN = str.maketrans("\r（）\u00a0\u202f", "\n()  ")


def storable(text: str) -> str:
    """The text without the lone surrogates that JSON can carry and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


class PlainText:
    """The text in which steps are looked for. It remembers where each character stood in the reply."""

    def __init__(self, reply: str) -> None:
        self._reply = storable(reply)
        self._pieces: list[str] = []
        self._origins: list[int] = []
        room = limits.REPLY_CHARACTERS
        for start, end in answer_spans(reply):
            if self._pieces:
                self._add("\n", start - 1)
            self._add_unwrapped(start, min(end, start + room))
            room -= end - start
            if room < 0:
                break
        self.too_long = room < 0
        self.text = "".join(self._pieces).translate(_PLAIN)

    def end_in_reply(self, end: int) -> int:
        """Where `text[:end]` ends in the reply."""
        return self._origins[end - 1] + 1 if end else 0

    def as_written(self, start: int, end: int) -> str:
        """What the reply has in place of `text[start:end]`."""
        return self._reply[self._origins[start] : self.end_in_reply(end)] if start < end else ""

    def _add_unwrapped(self, start: int, end: int) -> None:
        for match in _MAYBE_WRAPPING.finditer(self._reply, start, end):
            if not match["known"] and without_special_tokens(match[0]).strip():
                continue
            self._add(self._reply[start : match.start()], start)
            # A token breaks the line, but a sentence or a formula may go on after a box.
            self._add(" " if _ENDS_A_BOX.search(match[0]) else "\n", match.end() - 1)
            start = match.end()
        self._add(self._reply[start:end], start)

    def _add(self, piece: str, origin: int) -> None:
        self._pieces.append(piece)
        self._origins += range(origin, origin + len(piece))
