"""Tables that are kept by column, and curves that are reduced all at once."""

import math

import numpy as np
import pytest

from tiepoint.queries.reducers import reducer_called
from tiepoint.state import Result
from tiepoint.tools.keyed import reductions
from tiepoint.tools.keyed.cells import ALL, Cell, Keyed

BY_NUMPY = {
    "mean": np.mean, "median": np.median, "max": np.max, "min": np.min, "std": np.std, "count": len,
    "first": lambda values: values[0], "last": lambda values: values[-1], "range": np.ptp,
}  # fmt: skip


def a_date(random, zones):
    """Some zones are unseen, and some partly seen."""
    cells = []
    for zone in (*zones, ALL):
        value, observed = random.normal(), random.choice([0, 0.2, 0.9, 1]) * (zone != "hidden")
        seen = Cell((zone,), value, value - 0.1, value + 0.1, value - 0.1, value + 0.1, observed)
        cells.append((seen if observed else Cell((zone,), observed=0.0)).noting(feature=len(cells)))
    return Keyed(("zone",), cells)


def test_a_table_comes_back_from_its_text_as_it_was():
    cells = [
        Cell(("a", "x"), 1.5, 1, 2, 0, math.inf, 0.5, 0.25, {"note": None, "columns": {"n": 2}}),
        Cell(("b", "x"), about={"text": "=1+1", "used": False}),
        Cell((ALL, "x"), 0.1 + 0.2),
    ]
    for some in (cells, cells[1:2], []):
        stored = Keyed(("zone", "class"), some).result().model_dump_json()
        assert list(Keyed.of(Result.model_validate_json(stored)).cells) == some


@pytest.mark.parametrize("name", BY_NUMPY)
def test_all_zones_at_once_are_each_zone_alone(name):
    random, zones = np.random.default_rng(len(name)), ["hidden", *"abcdef"]
    dates = [a_date(random, zones) for _ in range(9)]
    spans = tuple((f"2020-01-{day + 1:02}", 18262.0 + day, 18262.0 + day) for day in range(9))
    table = Keyed.of(reductions.by_date([one.result() for one in dates], spans))
    at_once = reductions._all_curves(table, reducer_called(name), True)
    for place, (cell, curve) in enumerate(zip(at_once.cells, reductions.curves_of(table)[1].values(), strict=True)):
        own = [one.cells[place] for one in dates]
        used = [one.value for one in own if one.observed and one.observed >= max(each.observed for each in own) / 2]
        assert cell.value == (pytest.approx(BY_NUMPY[name](used)) if used else None)
        assert cell.about == {"feature": place, "dates": len(used)}
        assert cell[1:-1] == pytest.approx(reductions.reduced(curve, reducer_called(name), False, True, True)[1:-1])
