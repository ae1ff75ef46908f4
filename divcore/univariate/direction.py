"""The direction and size of a difference in words: a shift, a point mass, a spread or a tail."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from divcore.arrays import Floats
from divcore.data.units import Units
from divcore.univariate.differences import CENTRAL, LEAST_IN_TAIL, QUANTILES
from divcore.wording import against, percent

# A share at a point mass is worth a sentence from this many standard errors.
_CLEAR_SHARE = 2.5
# Several measures are looked at, so an interval must miss 0 by this share of its width.
_CLEAR_GAP = 0.1
# A tail is worth one if it moves this many times as far as the median does.
_TAIL_OVER_MEDIAN = 2


@dataclass(frozen=True, eq=False)
class Direction:
    """The differences in words, once ``turned`` so that x is the sample with the higher mean.

    Every sentence is about that sample, and gives the mean wherever it might suggest otherwise.
    Data without means go by rank. ``masses`` has each sample's share at the point masses.
    """

    table: pd.DataFrame
    masses: pd.DataFrame
    names: tuple[str, str]
    sizes: tuple[float, float]
    units: Units
    alpha: float

    def turned(self) -> "Direction":
        """The same differences, of the sample with the higher mean less the other."""
        if not self._row("mean" if self.units.have_means else "superiority")[0] < 0:
            return self
        x, y, difference, low, high = self.table.to_numpy().T
        rows = np.column_stack([y, x, -difference, -high, -low])
        table = pd.DataFrame(rows, self.table.index, self.table.columns)
        masses = self.masses.rename(columns={"x": "y", "y": "x"})
        return Direction(table, masses, self.names[::-1], self.sizes[::-1], self.units, self.alpha)

    def sentences(self) -> list[str]:
        """A clear shift comes first. Without one, whatever else differs does."""
        if self._has_two_categories:
            return [f"“{self.names[0]}” {self._share(1)}"]
        name, mass = f"“{self.names[0]}”", self.mass()
        # Ranks only repeat what the share at a point mass says, and more obscurely.
        measures = ["median", "mean", "superiority"][: 2 if mass and self.units.have_means else 3]
        clear = [measure for measure in measures if self._is_clear(measure)]
        measure, more = clear[0] if clear else self._plainest(), mass or self._spread()
        shift, tail = self._shift(measure, clear=bool(clear)), "" if more else self._tail()
        said = [shift, more and f"It {more}", tail]
        if more and not clear:
            said = [f"{name} {more}", shift]
        contrary = self._row(measure)[0] <= 0
        if self.units.have_means and measure != "mean" and (contrary or tail or mass):
            said.append(f"Its mean is {self._gap('mean')}.")
        elif measure == "superiority" and self._plainest() != measure:
            # Ranks alone give no size.
            said.append(self._shift(self._plainest(), clear=False))
        return [sentence for sentence in said if sentence]

    def observed(self) -> str:
        """What the samples show where the verdict is not significant, and claims no more."""
        if self._has_two_categories:
            return f"In these samples, “{self.names[0]}” {self._share(1)}"
        measure = self._plainest()
        said, (_, low, high) = self._shift(measure, clear=False), self._row(measure)
        if measure != "superiority" and 0 < low < high < np.inf:
            said += " This interval leaves out 0, but it is one of several: go by the p-value."
        return said

    def beyond(self, margin: float) -> str:
        """Where the difference passes a margin, unless the median does."""
        gaps = {name: max(self._row(name)[1], -self._row(name)[2]) for name in CENTRAL}
        if gaps["median"] > margin:
            return ""
        name = max(gaps, key=gaps.__getitem__)
        where = f"at the {name.removeprefix('q')}th percentile"
        if gaps[name] <= margin:
            name, where = "mean", "in the mean"
        if not np.isnan(self._row(name)[0]):
            where += f", where “{self.names[0]}” is {self._gap(name)}"
        return f"The difference exceeds the margin {where}."

    def _is_clear(self, measure: str) -> bool:
        difference, low, high = self._row(measure)
        return bool(
            np.isfinite([difference, low, high]).all()
            and max(low, -high) > _CLEAR_GAP * (high - low)
        )

    def _plainest(self) -> str:
        """The median, unless it hides the difference among ties or points away from the mean."""
        difference, low, high = self._row("median")
        if difference > 0 and np.isfinite([low, high]).all() and self.masses.empty:
            return "median"
        return "mean" if self.units.have_means else "superiority"

    def _shift(self, measure: str, *, clear: bool) -> str:
        (name, other), difference = self.names, self._row(measure)[0]
        opening = "" if clear else "In these samples, "
        if measure == "superiority":
            more, less = map(percent, self._own[measure])
            return (
                f"{opening}“{name}” is {self.units.direction(1)} than “{other}” in {more} of "
                f"random draws of one value from each, and {self.units.direction(-1)} in {less}."
            )
        if clear:
            how = "typically" if measure == "median" else "on average"
            return f"“{name}” is {how} {self._gap(measure, f' than “{other}”', level=True)}."
        if not difference:
            return f"{opening}the two {measure}s are equal{self._limits(measure, level=True)}."
        return f"{opening}the {measure} of “{name}” is {self._gap(measure, level=True)}."

    def mass(self) -> str:
        """The share of zeros, or of another point mass at either end of the data."""
        value, x, y = self.masses[["value", "x", "y"]].to_numpy().T
        n_x, n_y = self.sizes
        share = (x * n_x + y * n_y) / (n_x + n_y)
        errors = np.abs(x - y) / np.sqrt(share * (1 - share) * (1 / n_x + 1 / n_y) + 1e-300)
        outer = (value == 0) | ~(
            (value > self._own["q10"].max()) & (value < self._own["q90"].min())
        )
        # Among many categories no one share tells the story. Of two, the second says it all.
        counts = outer & (len(value) <= 2) & (errors > _CLEAR_SHARE)
        counts &= np.minimum(share, 1 - share) * (n_x + n_y) > LEAST_IN_TAIL - 0.5
        if not counts.any():
            return ""
        at = np.flatnonzero(counts)[(errors[counts] + 1e-6 * np.arange(counts.sum())).argmax()]
        return self._share(at)

    def _share(self, mass: int) -> str:
        value, x, y = self.masses[["value", "x", "y"]].to_numpy()[mass]
        where = self.units.span(value, value)
        if x == y:
            return f"has the same share of values {where}: {percent(x)}."
        return f"has a {'larger' if x > y else 'smaller'} share of values {where}: {against(x, y)}."

    @property
    def _has_two_categories(self) -> bool:
        """Then one share says all that there is to say."""
        return self.units.kind == "ordinal" and len(self.masses) == 2

    def _spread(self) -> str:
        """The two ends move clearly apart, and each is further out than the other sample's."""
        (lower, *of_lower), (upper, *of_upper) = self._row("q10"), self._row("q90")
        side = int(upper < lower)
        error = np.hypot(upper - of_upper[side], lower - of_lower[1 - side])
        apart = lower * upper < 0 and abs(upper - lower) > error
        if not apart or min(self.sizes) < LEAST_IN_TAIL:
            return ""
        own, other = map(self.units.amount, self._own["q90"] - self._own["q10"])
        how = "more" if upper > lower else "less"
        return f"is {how} spread out: its middle 80% span {own}, against {other}."

    def _tail(self) -> str:
        """The tail that moves most, of those that clearly do not just follow the median."""
        median, *usual = np.nan_to_num(self._row("median"))
        found = {}
        for name in self.table.index.intersection(list(QUANTILES)):
            (difference, low, high), level = self._row(name), QUANTILES[name]
            tail, apart = min(level, 1 - level), low > usual[1] or high < usual[0]
            far = difference * median < 0 or abs(difference) > _TAIL_OVER_MEDIAN * abs(median)
            enough = tail * min(self.sizes) > LEAST_IN_TAIL - 1e-6
            if tail < 0.2 and enough and apart and far and self._is_clear(name):
                found[name] = min(abs(low), abs(high))
        if not found:
            return ""
        name = max(found, key=found.__getitem__)
        level = QUANTILES[name]
        end = f"{'top' if level > 0.5 else 'bottom'} {percent(min(level, 1 - level))}"
        return f"Its {end} are {self._gap(name)}."

    def _gap(self, measure: str, than: str = "", *, level: bool = False) -> str:
        """Such as “12 higher (8 to 15)”."""
        difference = self._row(measure)[0]
        size = f"{self._sizes(measure)[0]} {self.units.direction(difference)}"
        return f"{size if difference else 'the same'}{than}{self._limits(measure, level)}"

    def _limits(self, measure: str, level: bool) -> str:
        (difference, low, high), (_, *ends) = self._row(measure), self._sizes(measure)
        if not np.isfinite([low, high]).all():
            return ""
        if low < 0 < high or (low < high and not difference):
            ends = [
                f"{end} {self.units.direction(limit)}" if limit else end
                for end, limit in zip(ends, (low, high), strict=True)
            ]
        elif difference < 0:
            ends.reverse()
        label = f"{100 * (1 - self.alpha):g}% interval " if level else ""
        return "" if ends[0] == ends[1] else f" ({label}{ends[0]} to {ends[1]})"

    def _sizes(self, measure: str) -> list[str]:
        """The difference and its limits as text, without their signs."""
        return [text.removeprefix("-") for text in self.units.amounts(*self._row(measure))]

    def _row(self, measure: str) -> Floats:
        """The difference and its limits."""
        return self._numbers[measure]

    @cached_property
    def _numbers(self) -> dict[str, Floats]:
        return dict(zip(self.table.index, self.table.to_numpy()[:, 2:], strict=True))

    @cached_property
    def _own(self) -> dict[str, Floats]:
        return dict(zip(self.table.index, self.table.to_numpy()[:, :2], strict=True))
