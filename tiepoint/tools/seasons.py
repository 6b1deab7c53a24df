"""One year's mean, fit to be set against those of years whose clouds came in other months."""

import numpy as np

from tiepoint.contracts.call import Pixels
from tiepoint.contracts.gives import merged
from tiepoint.contracts.needs import Calibrated, Holds, SameQuantity, on_one_grid
from tiepoint.contracts.tool import tool
from tiepoint.state import CONTINUOUS


@tool(
    needs=[
        Calibrated("layers"),
        Holds("layers", *CONTINUOUS, "decibel"),
        *on_one_grid("layers", "usual", "counts"),
        SameQuantity("layers"),
    ],
    gives=lambda call: merged(layers := call.layers("layers"), title=f"mean over time of {layers[0].title}"),
    cost=10,
    lossy=True,
    bridges_gaps=True,
)
def mean_of_a_year(
    layers: list[Pixels],
    usual: list[Pixels],
    counts: list[Pixels],
    months: tuple[int, ...],
    weights: tuple[float, ...],
    wholes: tuple[float, ...],
) -> Pixels:
    """Each pixel's mean. A month that it missed is as the other years had it, moved by how this year stood in the rest.

    For each month, `usual` and `counts` are the mean and the number of all the years' dates, and `wholes` its weight.
    For each layer, `months` is its place among those. A pixel that missed over half of the months has no value.
    """
    total, weight, apart, compared, missed, missed_weight, months_seen, months_known = np.zeros((8, *layers[0].shape))
    for month, whole in enumerate(wholes):
        own, own_weight, plain, dates = np.zeros((4, *layers[0].shape))
        for place in np.flatnonzero(np.array(months) == month):
            is_seen = ~np.isnan(layers[place])
            values = np.where(is_seen, layers[place], 0).astype(float)
            own, own_weight = own + weights[place] * values, own_weight + weights[place] * is_seen
            plain, dates = plain + values, dates + is_seen
        has_others, is_seen = counts[month] > dates, dates > 0
        others = np.where(has_others, (usual[month] * counts[month].astype(float) - plain) / (counts[month] - dates), 0)
        # A month of which some dates were seen is known by those.
        mean = np.where(is_seen, own / own_weight, 0)
        total, weight = total + whole * mean, weight + whole * is_seen
        apart += whole * (mean - others) * (is_seen & has_others)
        compared += whole * (is_seen & has_others)
        missed += whole * others * ~is_seen
        missed_weight += whole * (has_others & ~is_seen)
        months_seen += is_seen
        months_known += (is_seen | has_others) & (whole > 0)
    filled = missed + missed_weight * np.where(compared > 0, apart / compared, 0)
    means = (total + filled) / (weight + missed_weight)
    return np.where((2 * months_seen >= months_known) & (months_seen > 0), means, np.nan).astype(np.float32)
