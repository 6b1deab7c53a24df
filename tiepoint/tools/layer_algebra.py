"""Arithmetic on layers, with each other and with measured values; and reducers over their dates."""

import math
from typing import Literal

import numpy as np

from tiepoint.contracts import geodesy, unit_algebra
from tiepoint.contracts.call import Call, Pixels, Window
from tiepoint.contracts.errors import Refusal
from tiepoint.contracts.gives import mask_from, merged
from tiepoint.contracts.needs import Calibrated, Holds, Located, OneBand, SameQuantity, on_one_grid
from tiepoint.contracts.tool import tool
from tiepoint.contracts.unit_algebra import Measured
from tiepoint.contracts.windows import Limits, limits_of, with_limits
from tiepoint.queries.reducers import Along, reducer_called, unit_after
from tiepoint.sources.vectors.zones import zones_on
from tiepoint.state import CONTINUOUS, Band, Layer, Result, Vector
from tiepoint.tools.keyed.algebra import ARITHMETIC, FUNCTIONS, Arithmetic
from tiepoint.tools.keyed.cells import Cell, Keyed
from tiepoint.tools.keyed.reductions import in_a_day, summed_unit
from tiepoint.tools.keyed.spans import Days, per_time
from tiepoint.tools.zones import EVERY_ZONE, zone_cells

_NUMBERS = (*CONTINUOUS, "decibel", "mask")
_ORDER = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
_STRIP_VALUES = 2**21


def _values(layers: list[Layer], title: str, unit: str | None, is_change: bool = False, tolerance: float = 0) -> Layer:
    """A layer that is no longer any named quantity."""
    rasters = [layer for layer in layers if layer.kind == "raster"]
    plain = {"quantity": "variable", "bands": (Band(name="value"),), "classes": {}}
    return merged(rasters, title=title[:200], unit=unit, is_change=is_change, tolerance=tolerance, **plain)


def _finite(values: np.ndarray) -> Pixels:
    is_endless = np.isinf(values)
    return np.asarray(np.where(is_endless, np.nan, values) if is_endless.any() else values, np.float32)


def _cell(measured: Result, row: str | None) -> Cell:
    """The table's one value, or that of the date `row`. One that is too cloudy to count is unobserved."""
    table = Keyed.of(measured)
    cell = table.single if row is None else next((one for one in table.cells if one.keys == (row,)), None)
    return cell if cell and cell.is_used else Cell()


def _worked(call: Call) -> unit_algebra.Worked:
    layer, other = call.layer("layer"), call.optional("other") or call.optional("measured")
    own = Measured(layer.unit, layer.is_change)
    second = (
        Measured(other.unit, other.is_change)
        if other
        else Measured(call.params["unit"], is_written=True, number=call.params["number"])
    )
    left, right = (second, own) if call.params.get("swapped") else (own, second)
    return unit_algebra.worked(left, call.params["operator"], right)


def _combined(call: Call) -> Layer:
    layer, other, operator = call.layer("layer"), call.optional("other"), call.params["operator"]
    worked, number, tolerance = _worked(call), call.params["number"], 0.0
    if operator in "+-":
        tolerance = math.hypot(layer.tolerance, other.tolerance * worked.right.factor if other else 0)
    elif number and (operator == "*" or (operator == "/" and not call.params["swapped"])):
        tolerance = layer.tolerance * abs(number) ** (1 if operator == "*" else -1)
    names = [layer.title, (other or call.optional("measured") or layer.but(title=f"{number or 0:g}")).title]
    title = f" {operator} ".join(names[::-1] if call.params["swapped"] else names)
    values = _values([layer, *call.layers("other")], title, *worked.gives[:2], tolerance)
    # People less people are still people, and so is some share of them.
    counts = [one.quantity == "count" for one in (layer, other) if one]
    is_count = all(counts) and len(counts) == 2 if operator in "+-" else operator == "*" and sum(counts) == 1
    return values.but(quantity="count") if is_count else values


@tool(
    needs=[
        Calibrated("layer", "other"),
        *(need for name in ("layer", "other") for need in (Holds(name, *_NUMBERS), OneBand(name))),
        *on_one_grid("layer", "other"),
    ],
    gives=_combined,
    lossy=True,
)
def combine(
    call: Call,
    layer: Pixels,
    operator: Arithmetic,
    other: Pixels | None = None,
    measured: Result | None = None,
    number: float | None = None,
    unit: str | None = None,
    row: str | None = None,
    swapped: bool = False,
) -> Pixels:
    """Arithmetic on a layer and an `other`, a `measured` value (its `row`) or a `number`; `swapped` puts that first.

    A mask is 1 or 0.
    """

    def plain(name: str, pixels: Pixels) -> Pixels:
        return np.round(pixels) if call.layer(name).quantity == "mask" else pixels

    value = _cell(measured, row).value if measured else number
    sides = [plain("layer", layer), plain("other", other) if other is not None else np.nan if value is None else value]
    left, right = (
        side * to.factor + to.shift
        for side, to in zip(sides[::-1] if swapped else sides, _worked(call)[:2], strict=True)
    )
    return _finite(ARITHMETIC[operator](left, right) + 0 * layer)


def _exceeded(call: Call) -> Layer:
    _worked(call)  # refuses while planning if the units do not match
    layer = call.layer("layer")
    return mask_from([layer], f"{layer.title} {call.params['operator']} {call.layer('measured').title}"[:200])


@tool(
    needs=[Calibrated("layer"), Holds("layer", *CONTINUOUS, "decibel"), OneBand("layer")], gives=_exceeded, lossy=True
)
def exceeds(
    call: Call, layer: Pixels, measured: Result, operator: Literal["<", "<=", ">", ">="], row: str | None = None
) -> Pixels:
    """Yes where a layer passes a `measured` value (its `row`). Pixels within that value's range are borderline."""
    limit = _cell(measured, row).scaled(*_worked(call).right)
    if limit.value is None:
        return layer * np.float32("nan")
    grades = sum(
        _ORDER[operator](layer, end) * weight for end, weight in ((limit.low, 1), (limit.value, 2), (limit.high, 1))
    )
    return _finite(grades / 4 + 0 * layer)


def _applied(call: Call) -> Layer:
    layer, name = call.layer("layer"), call.params["function"]
    kept = (layer.unit, layer.is_change, layer.tolerance) if name in ("negative", "abs") else (None,)
    return _values([layer], f"{name} of {layer.title}", *kept)


@tool(needs=[Calibrated("layer"), Holds("layer", *CONTINUOUS, "decibel"), OneBand("layer")], gives=_applied, lossy=True)
def apply_to_pixels(layer: Pixels, function: Literal["negative", "abs", "sqrt", "log"]) -> Pixels:
    """A function of each pixel. Where it has no value, the pixel is unobserved."""
    low, high, gaps = limits_of(layer)[0]
    if function == "negative" and np.isfinite([low, high]).all():
        return with_limits(-layer, [Limits(-high, -low, gaps)])
    return _finite(FUNCTIONS[function](layer))


def _scaling(call: Call) -> unit_algebra.Scaling:
    layer = call.layer("layer")
    return unit_algebra.scaling(Measured(layer.unit, layer.is_change), call.params["unit"])


@tool(
    needs=[Calibrated("layer"), Holds("layer", *CONTINUOUS)],
    gives=lambda call: (layer := call.layer("layer")).but(
        unit=call.params["unit"], tolerance=layer.tolerance * _scaling(call).factor
    ),
)
def convert_pixels(call: Call, layer: Pixels, unit: str) -> Pixels:
    """The same layer in another unit."""
    factor, shift = _scaling(call)
    return layer * np.float32(factor) + np.float32(shift)


def _as_a_rate(call: Call) -> Layer:
    layer = call.layer("layer")
    factor = per_time(layer, call.params["unit"], call.params["days"])
    return _values([layer], layer.title, call.params["unit"], layer.is_change, layer.tolerance * factor)


@tool(needs=[Calibrated("layer"), Holds("layer", *CONTINUOUS), OneBand("layer")], gives=_as_a_rate)
def pixels_as_rate(call: Call, layer: Pixels, unit: str, days: Days) -> Pixels:
    """Totals of so many `days` as a rate in `unit`, such as mm/day."""
    return layer * np.float32(per_time(call.layer("layer"), unit, days))


def _own_pixels_in_one(call: Call) -> float:
    """How many pixels of the layer's grid make one of the raster that its counts came from."""
    layer = call.layer("layer")
    source, grid = layer, layer.raster_grid
    while parents := [one for key in source.parents if (one := call.table[key]).kind == "raster"]:
        source = next((one for one in parents if one.quantity == "count"), parents[0])
    if geodesy.same_crs(source.raster_grid.crs, grid.crs):
        return float(abs(source.raster_grid.affine.determinant / grid.affine.determinant))
    # Cells in degrees differ with latitude, so that of the grid's middle is taken.
    under = geodesy.footprint(grid, grid.box, source.raster_grid).clipped(source.raster_grid.box)
    return ((geodesy.pixel_size(source.raster_grid.part(under)) or 1) / (geodesy.pixel_size(grid) or 1)) ** 2


@tool(
    needs=[Calibrated("layer")],
    gives=lambda call: (layer := call.layer("layer")).but(
        quantity="variable" if layer.quantity == "count" else layer.quantity
    ),
)
def per_own_pixel(call: Call, layer: Pixels) -> Pixels:
    """Counts that were shared out over another grid, as so many to a pixel of their own. Other layers pass as is."""
    if call.layer("layer").quantity != "count":
        return layer
    # The last bits are dropped, so that a whole number which was shared out comes back as itself.
    mantissa, exponent = np.frexp(layer * _own_pixels_in_one(call))
    return _finite(np.ldexp(np.round(mantissa * 2**20), exponent - 20))


def _chosen(call: Call) -> Layer:
    yes, no = call.layer("yes"), call.layer("no")
    chosen = merged([yes, no, call.layer("test")])
    quantity = "count" if yes.quantity == no.quantity == "count" else "variable"
    return chosen if yes.quantity == "mask" else chosen.but(quantity=quantity, bands=(Band(name="value"),))


@tool(
    needs=[Holds("test", "mask"), Calibrated("yes", "no"), *on_one_grid("test", "yes", "no")],
    gives=_chosen,
    lossy=True,
    bridges_gaps=True,
)
def choose_pixels(call: Call, test: Pixels, yes: Pixels, no: Pixels) -> Pixels:
    """One layer where a mask is yes, and another where it is no."""
    other = call.layer("no")
    factor, shift = unit_algebra.scaling(Measured(other.unit, other.is_change), call.layer("yes").unit)
    return _finite(np.where(test > 0.5, yes, no * factor + shift) + 0 * test)


def _spread(call: Call) -> Layer:
    table = call.layer("table")
    like = call.optional("classes") or call.layer("like").but(kind="raster")
    return _values([like], table.title, table.unit, table.is_change).but(times=table.times, clouds=table.clouds)


@tool(needs=[Holds("classes", "class"), Located("like", "zones")], gives=_spread, cost=4)
def spread_table(
    window: Window, table: Result, classes: Pixels | None = None, zones: Vector | None = None, like: Layer | None = None
) -> Pixels:
    """Each pixel gets the value of its class's row; or, on the grid of `like`, of the zone that covers most of it."""
    rows = [cell for cell in Keyed.of(table).rows if cell.value is not None]
    values = np.full(window.box.shape, np.nan, np.float32)
    if classes is not None:
        for cell in rows:
            values[classes[0, 0] == cell.about["code"]] = cell.value
    elif zones:
        placed, by_feature = zones_on(zones, window.grid), {cell.about["feature"]: cell.value for cell in rows}
        covered = np.zeros(window.box.shape)
        for zone, pixels, part in zone_cells(placed, window):
            if zone != EVERY_ZONE and placed.positions[zone] in by_feature:
                values[pixels] = np.where(part > covered[pixels], by_feature[placed.positions[zone]], values[pixels])
                covered[pixels] = np.maximum(covered[pixels], part)
    return values[None, None]


def _over_dates(call: Call) -> Layer:
    layers, reducer = call.layers("layers"), reducer_called(call.params["reducer"])
    first, title = layers[0], f"{reducer.words} over time of {layers[0].title}"
    if len(call.params["spans"]) != len(layers):
        raise Refusal("plan.invalid", "There must be one span for each layer.")
    if reducer.gives == "truth":
        return mask_from(layers, title)
    if reducer.gives == "same" and first.quantity != "mask" and reducer.name not in ("sum", "pixel_sum"):
        return merged(layers, title=title)
    unit, is_change = unit_after(reducer, first.unit, first.is_change)
    unit = "day of the year" if reducer.gives == "item" else summed_unit(call, first) or unit
    return _values(list(layers), title, unit, is_change, first.tolerance * (reducer.gives == "spread") / 2)


@tool(
    needs=[Calibrated("layers"), Holds("layers", *_NUMBERS, "class"), *on_one_grid("layers"), SameQuantity("layers")],
    gives=_over_dates,
    cost=10,
    lossy=True,
    bridges_gaps=True,
)
def reduce_layers(
    call: Call,
    layers: list[Pixels],
    reducer: str,
    spans: tuple[tuple[float, float], ...],
    weighted: bool = True,
    of_rates: bool = False,
) -> Pixels:
    """A reducer of each pixel's dates, given as a start and an end in days since 1970; the rest is as `reduce_dates`.

    A sum needs every date. A date comes out as its day of the year.
    """
    function, (starts, ends) = reducer_called(reducer), np.array(spans).T
    lengths, per_day = ends - starts, in_a_day(call, call.layers("layers")[0])
    has_spans = bool(lengths.all())
    along = Along(
        lengths if weighted and has_spans else np.ones(len(spans)), (starts + ends) / 2, lengths if has_spans else None
    )
    is_counted = call.layers("layers")[0].quantity == "mask" and function.gives != "truth"
    function = reducer_called("sum") if is_counted and reducer == "count" else function
    reduced: Pixels = np.empty(layers[0].shape, np.float32)
    rows = max(1, _STRIP_VALUES // (len(layers) * reduced.shape[3]))
    for top in range(0, reduced.shape[2], rows):
        values = np.stack([layer[0, :, top : top + rows] for layer in layers])
        values = (
            np.round(values) if is_counted else values * (per_day * lengths)[:, None, None, None] if per_day else values
        )
        strip = function(values, along)
        if reducer == "sum":
            strip = np.where(np.isnan(values).any(axis=0), np.nan, strip)
        elif function.gives == "item":
            days = np.nan_to_num(strip).astype("datetime64[D]")
            strip = (days - days.astype("datetime64[Y]")).astype(float) + 1 + 0 * strip
        reduced[0, :, top : top + rows] = strip
    return _finite(reduced)
