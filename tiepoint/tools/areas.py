"""True ground area."""

import math
from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tiepoint.contracts import geodesy
from tiepoint.contracts.call import Call, Pixels, Window
from tiepoint.contracts.geodesy import Floats
from tiepoint.contracts.gives import value_from
from tiepoint.contracts.measured_error import range_with_error
from tiepoint.contracts.needs import Holds, Scaled, on_one_grid
from tiepoint.contracts.tool import tool
from tiepoint.contracts.uniform import is_uniform
from tiepoint.state import Box, Layer, Range, Result
from tiepoint.tools.ground import asked_about, fractions, own_pixel, weights, weights_where, whole_weight

Edges = Literal["biased", "unbiased"] | None
_SUMS = ("strict", "best", "loose", "inner_edge", "outer_edge", "observed", "excluded", "included", "grid")
OF_THE_MASK = _SUMS.index("observed")
"""So many of the sums are of the mask, and the rest of the ground."""


def area_of(call: Call) -> Layer:
    mask = call.layer("mask")
    return value_from([mask, *call.layers("within")], f"area of {mask.title}", "area", _unit(call)).but(
        times=mask.times
    )


def _unit(call: Call) -> str | None:
    unscaled = call.params.get("for_share") and geodesy.pixel_size(call.layer("mask").raster_grid) is None
    return None if unscaled else "m²"


def counted_weights(window: Window) -> Floats:
    """Each pixel weighs as the middle one does, so that a sum of them is a count, wherever they lie."""
    size, is_own = own_pixel(window.call)
    return size * fractions(window) if is_own else weights(window)


def measured(totals: Floats, whole: float, call: Call) -> Result:
    """From the square metres in each of `places` and on the grid, and those of the whole region."""
    sums = dict(zip(_SUMS, totals.tolist(), strict=True))
    whole -= sums["excluded"]
    less, more = sums["inner_edge"] / 2, sums["outer_edge"] / 2
    if call.params["edges"] == "unbiased":
        pixel = (geodesy.pixel_size(call.layer("mask").raster_grid) or 1) ** 2
        # Half a pixel each, added in quadrature.
        scatter = math.sqrt((less + more) * pixel / 2)
        less, more = min(less, scatter), min(more, scatter)
    low, high = min(sums["strict"], sums["best"] - less), max(sums["loose"], sums["best"] + more)
    if share := call.layer("mask").area_error:
        least, most = range_with_error(sums["strict"], sums["best"], sums["loose"], share)
        low, high = min(low, least), max(high, min(sums["observed"], most))
    observed = min(1, round(sums["observed"] / whole, 9)) if whole > 1e-9 * sums["grid"] else 1
    if call.params.get("may_be_empty") and sums["excluded"] and not sums["included"] and not observed:
        observed = round(sums["excluded"] / (whole + sums["excluded"]), 9)
    is_counted = call.params.get("in_pixels")
    of_pixels = dict(zip(("pixel_m2", "is_own_grid"), own_pixel(call), strict=True)) if is_counted else {}
    return Result(
        value=sums["best"],
        unit=_unit(call),
        range=Range(low=low, high=high),
        observed=observed,
        facts={**{f"{name}_m2": value for name, value in sums.items()}, "whole_m2": whole} | of_pixels,
    )


@tool(
    needs=[Holds("mask", "mask"), Holds("within", "mask"), *on_one_grid("mask", "within"), Scaled("mask")],
    gives=area_of,
    margin=lambda call: int(bool(call.params["edges"])),
    finish=lambda totals, call: measured(totals, asked_about(call, totals[-1]), call),
    cost=4,
    lossy=True,
)
def area(
    window: Window,
    mask: Pixels,
    within: Pixels | None = None,
    edges: Edges = None,
    for_share: bool = False,
    in_pixels: bool = False,
    may_be_empty: bool = False,
) -> Floats:
    """Square metres of the ellipsoid where the mask is yes, and `within` is too.

    The range runs from the mask's strict reading to its loose one. With `edges` it also allows for half of each pixel
    on the outline, which is part one thing and part the other. A threshold may misjudge all of those the same way
    (`biased`). A map of classes gives each to its majority, so that they mostly cancel (`unbiased`).
    Where the mask's method has a measured error, the range is widened to hold that.
    `for_share` counts pixels where their size is unknown. With `in_pixels`, the area can be given as a count of them.
    With `may_be_empty`, a `within` that is no wherever it was seen gives 0, for so much of the ground as that is.
    """
    if in_pixels:
        ground, alike = weights(window), counted_weights(window)
        found = enumerate(places(window, mask, within, edges))
        return np.array(
            [*(((alike if at < OF_THE_MASK else ground) * place).sum() for at, place in found), ground.sum()]
        )
    if is_uniform(mask) and (within is None or is_uniform(within)):
        one = replace(window, box=Box(0, 0, 1, 1))
        corner = np.s_[..., : 1 + 2 * window.margin, : 1 + 2 * window.margin]
        counted = places(one, mask[corner], None if within is None else within[corner], edges)
        return np.where([*(bool(place.all()) for place in counted), True], whole_weight(window), 0.0)
    counted = places(window, mask, within, edges)
    sums = np.where([*(bool(place.all()) for place in counted), True], whole_weight(window), 0.0)
    mixed = [at for at, place in enumerate(counted) if place.any() and not place.all()]
    sums[mixed] = weights_where(window, [counted[at] for at in mixed])
    return sums


def places(window: Window, mask: Pixels, within: Pixels | None, edges: Edges) -> list[NDArray[np.bool_]]:
    """Which pixels count towards each of the sums."""
    grades = (mask if within is None else np.minimum(mask, within))[0, 0]
    own = window.core(grades)
    yes = own > 0.5
    inner = outer = excluded = included = np.zeros((1, 1), bool)
    if edges:
        over, under = grades > 0.5, grades < 0.5
        inner, outer = yes & _borders_on(under), window.core(under) & _borders_on(over)
    if within is not None:
        excluded, included = window.core(within[0, 0]) < 0.5, window.core(within[0, 0]) > 0.5
    observed = ~np.isnan(own) if within is None else ~np.isnan(own) & ~excluded
    return [own > 0.9, yes, own > 0.1, inner, outer, observed, excluded, included]


def _borders_on(flags: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Whether a pixel shares a side with a flagged one. It leaves off the margin."""
    return flags[:-2, 1:-1] | flags[2:, 1:-1] | flags[1:-1, :-2] | flags[1:-1, 2:]
