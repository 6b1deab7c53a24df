"""What the parts of a query stand for while its plan is written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Any, NamedTuple, Protocol, Self

from tiepoint.contracts.analysis import Ref
from tiepoint.drafting.draft import When
from tiepoint.queries import Node
from tiepoint.queries.operations import Kind, QueryError
from tiepoint.state import Period, Vector
from tiepoint.state.goal import Use
from tiepoint.state.scene import InTime
from tiepoint.tools.keyed.cells import TIME_KEYS

LIKE_STEPS = 1.25
ONE_PICTURE = "Patches are chosen in one picture, and this mask has several dates. Name one, or use over_time."


class Moment(NamedTuple):
    """One date of a series, or one period of it, in days since 1970. An instant ends as it starts."""

    label: str
    start: float
    end: float


@dataclass(frozen=True)
class Dates:
    """A time axis. One with no moments is that of something that serves for any date."""

    moments: tuple[Moment, ...] = ()
    key: str = "date"
    in_time: InTime = "instant"
    unit: str | None = None
    asked: tuple[float | None, float | None] = (None, None)
    """The period that the query names."""
    of_maps: bool = False
    """They are the dates of a map, such as land cover, which beside imagery is only a backdrop."""
    breaks: tuple[float, ...] = ()
    """The starts of the moments after which a selection leaves out some days."""
    first_month: int = 1
    """In which a year begins, so that a selection across New Year is not cut in two."""
    every_year: tuple[Moment, ...] = ()
    whole_months: tuple[int, ...] = ()
    """Of the same days in every year: all of their moments, and the months that the selection takes whole."""
    reduced_by: str | None = None
    partial: tuple[str, ...] = ()
    """Of periods, the reducer that made them, and the labels of those that the inputs cover less than the others."""
    total_of: tuple[float, float] | None = None
    """The fewest and the most days that a value is the total of, if not its own span: a month's mean of daily rain."""

    @property
    def days_in_a_total(self) -> tuple[float, float] | None:
        """None if the values are no totals."""
        if self.total_of or self.in_time != "accumulation" or not self.moments:
            return self.total_of
        spans = [one.end - one.start for one in self.moments]
        return min(spans), max(spans)


@dataclass(frozen=True)
class Context:
    """What the operations around a part of a query ask of it."""

    each_date: bool = False
    pair: tuple[Period, ...] | None = None
    """Under a change: the periods of its two dates, as far as they are named."""
    side: When = "after"
    use: Use = "area"
    unit: str | None = None
    is_the_place: bool = False
    """It says where to measure."""
    own_pixels: bool = False
    """Counts are wanted as so many to a pixel of their own raster, and not as shared out over the grid."""

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)


@dataclass(frozen=True)
class LayerValue:
    """A layer whose steps are written only when it is wanted: on one date, or with None, as one picture."""

    kind: Kind
    at: Callable[[Moment | None], Ref]
    dates: Callable[[], Dates] = Dates
    merges_dates: Callable[[], bool] = lambda: False
    """As one picture, it stands for several dates."""
    is_series: bool = False
    """It keeps its time axis even where nothing asks for each date."""
    spoken_in: str | None = None
    """The unit that people use, where the pixels are in another: °C for kelvin, dB for power."""
    edges: str | None = None
    confined: tuple[Node, ...] = ()
    """The ground that `where` kept it to, outside which it is left out and not unobserved."""
    clear: Callable[[Moment | None], Ref | None] = lambda _: None

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)


class Traced(NamedTuple):
    """What a table's patches are of. They are numbered by size, so only those of one `shown` are the same patches."""

    mask: LayerValue
    shown: Ref
    """The mask, as far as it was asked about."""


@dataclass(frozen=True)
class Table:
    ref: Ref
    kind: Kind = "number"
    keys: tuple[str, ...] = ()
    zones: Vector | None = None
    """The features that its first key is of."""
    classes: LayerValue | None = None
    dates: Dates = Dates()
    map: Callable[[], Ref] | None = None
    """Writes the raster behind it."""
    traced: Traced | None = None

    @property
    def time_key(self) -> str | None:
        return next((key for key in self.keys if key in TIME_KEYS), None)

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def without(self, key: str | None, **changes: Any) -> Self:
        return self.but(**{"keys": tuple(one for one in self.keys if one != key), **changes})


class Patches(Protocol):
    """A mask's patches, of which some `tests` may choose."""

    @property
    def mask(self) -> LayerValue: ...

    def ground(self, tests: tuple[Table, ...]) -> LayerValue: ...

    def outlines(self, tests: tuple[Table, ...]) -> tuple[Vector, Traced]: ...


@dataclass(frozen=True)
class Features:
    vector: Vector | None = None
    patches: Patches | None = None
    """In place of a vector."""
    tests: tuple[Table, ...] = ()
    """Only those that pass these, which take pixels to tell."""


def one_picture(mask: LayerValue) -> LayerValue:
    """A mask of patches serves for any date, unless it could be taken to be chosen anew on each."""

    def dates() -> Dates:
        if mask.dates().moments[1:]:
            raise QueryError(ONE_PICTURE)
        return Dates()

    return LayerValue("mask", lambda _: mask.at(None), dates, edges=mask.edges, confined=mask.confined)


def check_same_steps(axes: Sequence[Dates]) -> None:
    """A day's rain and eight days' evaporation may begin together, and are still not of the same time."""
    steps = [max(1, median(one.end - one.start for one in axis.moments)) for axis in axes if axis.moments[1:]]
    if steps and max(steps) > LIKE_STEPS * min(steps):
        text = f"One series has steps of {max(steps):.3g} days and another does not, so their dates cannot be paired."
        raise QueryError(f'{text} Reduce each with over_time, over all its dates or with per="month".')


def common_dates(layers: list[LayerValue]) -> tuple[Dates, list[bool]]:
    """The dates that layers share, and which of them change with the date. Any other stands as one picture."""
    axes = [layer.dates() for layer in layers]
    dated = [axis for axis in axes if axis.moments]
    dated = [axis for axis in dated if not axis.of_maps] or dated
    dated = [axis for axis in dated if axis.moments[1:]] or dated[:1]
    if not dated:
        return Dates(), [False] * len(layers)
    check_same_steps(dated)
    shared = set.intersection(*({moment.label for moment in axis.moments} for axis in dated))
    if not shared:
        raise QueryError("The layers have no date in common. Reduce one of them with over_time.")
    moments = tuple(moment for moment in dated[0].moments if moment.label in shared)
    return replace(dated[0], moments=moments), [axis in dated for axis in axes]


def combined(kind: Kind, layers: list[LayerValue], write: Callable[[list[Ref], Moment | None], Ref]) -> LayerValue:
    """A layer that is worked out from others, date by date."""
    shared: list[tuple[Dates, list[bool]]] = []

    def axis() -> tuple[Dates, list[bool]]:
        shared[:] = shared or [common_dates(layers)]
        return shared[0]

    def at(moment: Moment | None) -> Ref:
        varies = axis()[1] if moment else [False] * len(layers)
        return write([layer.at(moment if moves else None) for layer, moves in zip(layers, varies, strict=True)], moment)

    return LayerValue(
        kind,
        at,
        lambda: axis()[0],
        lambda: any(layer.merges_dates() for layer in layers),
        any(layer.is_series for layer in layers),
        confined=tuple(dict.fromkeys(ground for layer in layers for ground in layer.confined)),
    )
