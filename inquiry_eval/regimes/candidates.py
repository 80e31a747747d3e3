"""The worlds that still fit some observations. Nothing here knows the true one."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice

from inquiry_eval.equations.families.candidates import TooManyCandidates
from inquiry_eval.equations.numeric.evaluation import Point
from inquiry_eval.equations.syntax.tree import Expression
from inquiry_eval.regimes.boundaries import formula_of
from inquiry_eval.regimes.boxes import INPUTS, Gap, Layout, Spot, box_at, overlap, stretched
from inquiry_eval.regimes.counting import count_layouts
from inquiry_eval.regimes.information import Forecast
from inquiry_eval.regimes.laws import laws_giving
from inquiry_eval.regimes.layouts import Layouts

TOP_COUNTED_LEVEL = 8  # an opening there leaves about 1e16 worlds, and counts are held in 64 bits
_MOST_READINGS = 256
_MOST_LISTED, _SAMPLE = 150, 32


@dataclass(frozen=True)
class RegimeCandidates:
    """The worlds that fit. Make it with `opened`, and narrow it with `after`."""

    laws: tuple[int, ...]
    """Each regime's law, in the order of the opening."""
    held: Layout
    """For each regime, the least box round the observations that only its law explains."""
    doubtful: tuple[tuple[Spot, tuple[int, ...]], ...] = ()
    """The other observations, each with the regimes whose laws explain it."""

    @classmethod
    def opened(cls, opening: Iterable[tuple[Point, Fraction | None]]) -> "RegimeCandidates":
        """Starts from an input and a result in each regime, each of which singles out its law."""
        seen = [(spot_of(point), result) for point, result in opening]
        laws = tuple(min(laws_giving(spot, result)) for spot, result in seen)
        return cls(laws, tuple(box_at(spot) for spot, _ in seen))

    def after(self, point: Point, result: Fraction | None) -> "RegimeCandidates":
        spot = spot_of(point)
        allowed = laws_giving(spot, result)
        regimes = tuple(regime for regime, law in enumerate(self.laws) if law in allowed)
        if len(regimes) == 1:
            return replace(self, held=_with_spot(self.held, regimes[0], spot))
        return replace(self, doubtful=tuple(dict.fromkeys([*self.doubtful, (spot, regimes)])))

    @cached_property
    def count(self) -> int:
        """How many different functions fit. Raises `TooManyCandidates` above `TOP_COUNTED_LEVEL`."""
        if len(self.laws) > TOP_COUNTED_LEVEL + 1:
            raise TooManyCandidates
        return sum(map(count_layouts, self._readings))

    @property
    def at_hand(self) -> "RegimeCandidates":
        """These candidates, less some doubtful observations if those can be placed in too many ways."""
        try:
            _ = self._readings
        except TooManyCandidates:
            return replace(self, doubtful=self.doubtful[: len(self.doubtful) // 2]).at_hand
        return self

    def examples(self, most: int) -> list[Expression]:
        return [formula_of(self.laws, layout) for layout in self.layouts(most)]

    def probes(self) -> list[Point]:
        return [self.good_point()]

    def layouts(self, most: int, is_banned: Callable[[Gap, int], bool] | None = None) -> list[Layout]:
        """Every layout that fits, or `most` of them if there are more. `is_banned` is as for `Layouts`."""
        found = (layout for held in self._readings for layout in Layouts(held, is_banned).find(most))
        return list(islice(found, most))

    def good_point(self) -> Point:
        """An experiment on which the candidates disagree much or, if they are many, a sample of them."""
        searches = list(islice(filter(lambda one: one.find(1), map(Layouts, self._readings)), _SAMPLE))
        sample = [searches[turn % len(searches)].find(1)[0] for turn in range(_SAMPLE)]
        # A repeat suggests that few are left. Listing them all misses no rival, and favours none.
        if len(set(sample)) < _SAMPLE and len(listed := self.layouts(_MOST_LISTED + 1)) <= _MOST_LISTED:
            sample = listed
        return point_at(Forecast(self.laws, sample).good_spot())

    @cached_property
    def _readings(self) -> list[Layout]:
        """The held boxes under each way to place the doubtful observations. No world fits two of these."""
        readings = [self.held]
        # Those with the fewest places come first, since each placing can rule out later ones.
        for spot, regimes in sorted(self.doubtful, key=lambda one: len(_placings(self.held, *one))):
            readings = [grown for held in readings for grown in _placings(held, spot, regimes)]
            if len(readings) > _MOST_READINGS:
                raise TooManyCandidates
        return readings


def spot_of(point: Point) -> Spot:
    return tuple([int(point[name]) for name in INPUTS])


def point_at(spot: Spot) -> dict[str, Fraction]:
    return dict(zip(INPUTS, map(Fraction, spot), strict=True))


def _placings(held: Layout, spot: Spot, regimes: Iterable[int]) -> list[Layout]:
    """The held boxes with the point in each of these regimes that can reach it without meeting another."""
    grown = {regime: _with_spot(held, regime, spot) for regime in regimes}
    return [
        boxes
        for regime, boxes in grown.items()
        if not any(overlap(boxes[regime], box) for other, box in enumerate(held) if other != regime)
    ]


def _with_spot(held: Layout, regime: int, spot: Spot) -> Layout:
    return (*held[:regime], stretched(held[regime], spot), *held[regime + 1 :])
