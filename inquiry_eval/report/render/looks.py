"""The colour and shape of each guide and each cause, which are the same in every figure and every report."""

import colorsys
import zlib
from typing import NamedTuple

from matplotlib.colors import to_hex


class Look(NamedTuple):
    colour: str
    shape: str
    """A marker for a guide, and a hatch for a cause, so that they differ without colour too."""


# From Okabe and Ito's and Paul Tol's colours, which stay apart under each kind of colour blindness.
_GUIDES = {
    "il": Look("#0072B2", "o"),
    "ao": Look("#777777", "v"),
    "aot": Look("#56B4E9", "^"),
    "aot_control": Look("#000000", "P"),
    "il_ver": Look("#009E73", "D"),
    "il_matched": Look("#332288", "d"),
    "support": Look("#117733", "h"),
    "gil": Look("#D55E00", "s"),
    "gil_step": Look("#E69F00", "X"),
    "gil_strategy": Look("#CC79A7", "<"),
    "gil_reasoning": Look("#882255", ">"),
}
_CAUSES = {
    "solved": Look("#117733", ""),
    "no_answer": Look("#999999", "/////"),
    "abandoned": Look("#AA4499", "....."),
    "guessed": Look("#88CCEE", "ooo"),
    "contradicts_data": Look("#CC6677", "\\\\\\\\\\"),
    "underdetermined": Look("#C9B23F", "xxxxx"),
    "outside_family": Look("#332288", "-----"),
    "fits_data": Look("#44AA99", "|||||"),
}
_OTHER_MARKERS = "*hp8H"
_OTHER_HUES = (0.18, 0.75)  # each starts a stretch of hues that the built-in guides leave free


def guide_look(guide: str) -> Look:
    """A guide's colour and marker. One that is not built in gets them from a hash of its name."""
    if guide in _GUIDES:
        return _GUIDES[guide]
    hue, side, lightness, marker = zlib.crc32(guide.encode(errors="replace")).to_bytes(4)
    colour = colorsys.hls_to_rgb(_OTHER_HUES[side % 2] + hue / 255 * 0.11, 0.28 + lightness / 255 * 0.24, 0.6)
    return Look(to_hex(colour), _OTHER_MARKERS[marker % len(_OTHER_MARKERS)])


def cause_look(cause: str) -> Look:
    return _CAUSES[cause]
