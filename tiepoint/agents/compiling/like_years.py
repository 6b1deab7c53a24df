"""The mean of the same days in each year, so made that a month lost to cloud is not taken for a poor year."""

from collections.abc import Sequence
from statistics import median

from tiepoint.agents.compiling.compiler import Compiler
from tiepoint.agents.compiling.values import Dates, LayerValue, Moment
from tiepoint.contracts.analysis import Ref
from tiepoint.contracts.calendar import moment_of

_YEAR_DAYS = 366
_FILLED = (
    "A month that a pixel missed in one year is taken as the other years had it, moved by how that year stood in its "
    "other months. With over half of them missed, the pixel has no value in that year."
)


class LikeYears:
    """Of a layer whose dates were selected by `same_days`."""

    def __init__(self, compiler: Compiler, layer: LayerValue, dates: Dates) -> None:
        self.compiler, self.layer, self.dates = compiler, layer, dates
        self.is_weighted = dates.in_time != "accumulation" and all(one.start < one.end for one in dates.every_year)
        self.months: dict[int, dict[int, list[Moment]]] = {}
        self.month_of: dict[Moment, int] = {}
        self.written: dict[Ref, dict[str, list[Ref]]] = {}
        for moment in dates.every_year:
            middle = moment_of((moment.start + moment.end) / 2)
            self.months.setdefault(middle.month, {}).setdefault(middle.year, []).append(moment)
            self.month_of[moment] = middle.month

    def suits(self, members: Sequence[Moment]) -> bool:
        """They are of one year among several, and of more than one month."""
        every = self.dates.every_year
        is_one_year = members[-1].start - members[0].start < _YEAR_DAYS and len(members) < len(every)
        return len(self.months) > 1 and is_one_year and any(len(years) > 1 for years in self.months.values())

    def _weight(self, moment: Moment) -> float:
        return moment.end - moment.start if self.is_weighted else 1

    def _whole(self, month: int, own: list[Moment]) -> float:
        """A month with no date at all is missed if it is wholly selected, and most years have it."""
        years, most = self.months[month], max(map(len, self.months.values()))
        if own or month not in self.dates.whole_months or 2 * len(years) <= most:
            return sum(map(self._weight, own))
        return median(sum(map(self._weight, some)) for some in years.values())

    def _usual(self) -> dict[str, list[Ref]]:
        if (grid := self.compiler.draft.grid()) not in self.written:
            found = self.written[grid] = {"usual": [], "counts": []}
            for years in self.months.values():
                moments = [one for some in years.values() for one in some]
                dates = {"layers": list(map(self.layer.at, moments)), "spans": [one[1:] for one in moments]}
                found["usual"].append(self.compiler.step("reduce_layers", **dates, reducer="mean", weighted=False))
                found["counts"].append(self.compiler.step("reduce_layers", **dates, reducer="count"))
        return self.written[grid]

    def mean(self, members: Sequence[Moment]) -> Ref:
        self.compiler.draft.explain(_FILLED)
        order, months = list(self.months), [self.month_of[one] for one in members]
        return self.compiler.step(
            "mean_of_a_year",
            layers=list(map(self.layer.at, members)),
            **self._usual(),
            months=list(map(order.index, months)),
            weights=list(map(self._weight, members)),
            wholes=[self._whole(month, [one for one in members if self.month_of[one] == month]) for month in order],
        )
