"""Series beside their own months and years, and totals beside rates, against pandas."""

import numpy as np
import pandas as pd
import pytest

import tiepoint
from tests.queries.conftest import by_label, weather

DAYS = pd.date_range("2019-01-01", "2019-04-30")
MONTHS = pd.date_range("2018-01-01", "2020-12-01", freq="MS")
_random = np.random.default_rng(3)
RAIN = pd.Series(_random.gamma(0.8, 8, len(DAYS)), DAYS)
WARMTH = pd.Series(_random.normal(8, 5, len(DAYS)), DAYS)
MONTHLY = pd.Series(_random.gamma(6, 15, len(MONTHS)), MONTHS)
ANOMALIES = MONTHLY - MONTHLY.groupby(MONTHS.month).transform("mean")
PARTS = {
    "P": 'layer("precipitation")',
    "p": 'over_space(layer("precipitation"), "mean")',
    "t": 'over_space(layer("air temperature"), "mean")',
    "normal": '"mean", per="month of year"',
}


def of_its_month(series, how):
    return series.groupby(series.index.month).transform(how)


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder, ends = tmp_path_factory.mktemp("normals"), DAYS + pd.Timedelta(days=1)
    weather(folder / "daily.nc", DAYS, ends, precip=RAIN.to_numpy(), tas=WARMTH.to_numpy() + 273.15)
    weather(folder / "flux.nc", DAYS[:20], ends[:20], pr=RAIN.to_numpy()[:20] / 86_400)
    weather(folder / "monthly.nc", MONTHS, MONTHS + pd.offsets.MonthBegin(), precip=MONTHLY.to_numpy())
    weather(folder / "part.nc", MONTHS[:9], MONTHS[1:10], precip=MONTHLY.to_numpy()[:9])
    return lambda name, text: tiepoint.query(text.format(**PARTS), folder / f"{name}.nc", no_maps=True)


def check(ask, name, cases):
    """All in one query, which reads the series once."""
    answer = ask(name, f"answer({', '.join(f'a{at}={text}' for at, text in enumerate(cases))})")
    assert answer.status == "answered", answer.text
    assert dict(zip(cases, (one.value for one in answer.values), strict=True)) == pytest.approx(cases, rel=1e-4)
    return answer


def test_a_series_less_its_normals(ask):
    answer = ask("monthly", 'over_space({P}, "mean", by="date") - over_time({p}, {normal})')
    assert by_label(answer.values[0]) == pytest.approx(
        {str(day.date()): one for day, one in ANOMALIES.items()}, abs=1e-3
    )
    deviations = MONTHLY.groupby(MONTHS.month).transform("std", ddof=0)
    cases = {
        'over_time({p} - over_time({p}, {normal}), "max")': ANOMALIES.max(),
        'over_time(over_time({p}, {normal}) - {p}, "max")': -ANOMALIES.min(),
        'over_time(select({p} - over_time({p}, {normal}), during="2019"), "sum")': ANOMALIES["2019"].sum(),
        'over_time(({p} - over_time({p}, {normal})) / over_time({p}, "std", per="month of year"), "min")': (
            ANOMALIES / deviations
        ).min(),
        'over_time({p} / over_time({p}, "sum", per="year"), "max")': (
            MONTHLY / MONTHLY.groupby(MONTHS.year).transform("sum")
        ).max(),
        'over_space(over_time({P} - over_time({P}, {normal}), "min"), "mean")': ANOMALIES.min(),
        'over_space(over_time({P} > over_time({P}, {normal}), "count"), "mean")': (ANOMALIES > 0).sum(),
        'over_space(over_time({P} - over_time({p}, {normal}), "max"), "mean")': ANOMALIES.max(),
    }
    check(ask, "monthly", cases)


def test_days_meet_their_months(ask):
    totals = of_its_month(RAIN, "sum")
    limit = round(totals.mean())
    cases = {
        'over_time({t} - over_time({t}, "mean", per="month"), "max")': (WARMTH - of_its_month(WARMTH, "mean")).max(),
        'over_time({p} > over_time({p}, {normal}), "count")': (of_its_month(RAIN, "mean") < RAIN).sum(),
        f'over_time(keep({{p}}, over_time({{p}}, "sum", per="month") > {limit}), "mean")': RAIN[totals > limit].mean(),
    }
    check(ask, "daily", cases)


@pytest.mark.parametrize(
    "text",
    [
        'over_time({p}, "sum", per="month") - over_time({p}, {normal})',
        'over_time({P}, "sum", per="month") - over_time({P}, {normal})',
        'over_time({p}, "sum", per="month") - over_time({p}, "sum", per="month of year")',
        'keep(over_time({p}, "sum", per="month"), over_space({P}, "mean", by="date") > 5)',
        'over_time(over_time({p}, {normal}), "sum")',
        'over_time(over_time(over_time({p}, "sum", per="month"), {normal}), "sum", per="season")',
        'over_time({p}, "sum") > amount(10, "mm/day")',
        'over_rows(over_space({P}, "mean", by="date"), "sum") > amount(10, "mm/day")',
        'over_time(over_time({p}, "sum", per="month"), "max") > amount(10, "mm/day")',
        'over_time({p} > amount(100, "mm/month"), "count")',
    ],
)
def test_totals_of_unlike_spans_do_not_meet(ask, text):
    assert ask("daily", text).status == "refused"


def test_normals_add_up_to_a_year(ask):
    cases = {
        'over_time(over_time({p}, {normal}), "sum")': MONTHLY.sum() / 3,
        'over_space(over_time(over_time({P}, {normal}), "sum"), "mean")': MONTHLY.sum() / 3,
        'over_time(over_time(select({p}, during="2019/2020"), {normal}), "sum")': MONTHLY["2019":].sum() / 2,
        'over_time(select(over_time({p}, {normal}), months=[6, 7]), "sum")': MONTHLY[MONTHS.month.isin([6, 7])].sum()
        / 3,
    }
    assert check(ask, "monthly", cases).trust == "verified"
    assert ask("part", 'over_time(over_time({p}, {normal}), "sum")').trust == "doubtful"


def test_daily_totals_meet_a_rate(ask):
    monthly = RAIN.groupby(DAYS.month)
    cases = {
        'over_time({p} > amount(10, "mm/day"), "count")': (RAIN > 10).sum(),
        'over_time({p} > amount(0.5, "mm/h"), "count")': (RAIN > 12).sum(),
        'over_space(over_time({P} > amount(0.5, "inch/day"), "count"), "mean")': (RAIN > 12.7).sum(),
        'over_time({p} - amount(2, "mm/day"), "sum")': (RAIN - 2).sum(),
        'over_time(over_time({p}, "sum", per="month") - amount(2, "mm/day"), "sum")': (RAIN - 2).sum(),
        'over_space(over_time({P} - amount(2, "mm/day"), "sum"), "mean")': (RAIN - 2).sum(),
        'over_time(rolling({p}, "sum", 3) > amount(10, "mm/day"), "count")': (RAIN.rolling(3).sum() > 30).sum(),
        'over_time(convert(over_time({p}, "sum", per="month"), "mm/day"), "max")': monthly.mean().max(),
        'convert(over_time({p}, "max"), "mm/h")': RAIN.max() / 24,
        'over_time(over_time({p}, "sum", per="month") > amount(190, "mm/month"), "count")': (monthly.sum() > 190).sum(),
        'over_space(layer("precipitation", during="2019-02-03"), "mean") - amount(1, "mm/h")': RAIN["2019-02-03"] / 24
        - 1,
    }
    check(ask, "daily", cases)


def test_a_rate_adds_up_in_whatever_unit_it_is_by_then(ask):
    rain = RAIN[:20]
    cases = {
        'over_time(convert({p}, "mm/day"), "sum")': rain.sum(),
        'over_space(over_time(convert({P}, "mm/h"), "sum"), "mean")': rain.sum(),
        'over_time(if_else({p} > amount(5, "mm/day"), 1, 0), "sum")': (rain > 5).sum(),
        'over_space(over_time(if_else({P} > amount(5, "mm/day"), 1, 0), "sum"), "mean")': (rain > 5).sum(),
    }
    check(ask, "flux", cases)


def test_a_depth_times_an_area_is_a_volume(ask):
    cases = {
        'over_time({p}, "sum") * amount(3, "ha")': RAIN.sum() * 30,
        'convert(amount(3, "km2") * over_time({p}, "sum"), "km3")': RAIN.sum() * 3e-6,
        'over_time(convert({p}, "mm/day") * amount(3, "ha"), "sum")': RAIN.sum() * 30,
    }
    assert [one.unit for one in check(ask, "daily", cases).values] == ["m³", "km³", "m³"]


def test_a_test_chooses_between_two_numbers(ask):
    cases = {
        'if_else(over_time({p}, "max") > 5, 2, 7)': 2,
        'over_time(if_else({t} < 5, amount(40, "USD"), 10), "sum")': np.where(WARMTH < 5, 40, 10).sum(),
        'over_time(if_else({t} < 5, amount(1, "inch"), amount(2, "mm")), "mean")': np.where(
            WARMTH < 5, 1, 2 / 25.4
        ).mean(),
        'over_space(over_time(if_else({P} > 5, 0, amount(4, "mm")), "sum"), "mean")': 4 * (RAIN <= 5).sum(),
    }
    assert [one.unit for one in check(ask, "daily", cases).values] == [None, "USD", "inch", "mm"]


def test_the_driest_month_is_said_plainly(ask):
    ranked = 'rank(over_time({0}, "{1}", per="month"), lowest=True)'
    answer = ask("daily", f"answer(a={ranked.format('{t}', 'mean')}, b={ranked.format('{p}', 'sum')})")
    driest = RAIN.groupby(DAYS.month).sum().idxmin()
    assert answer.text.startswith("Monthly mean of air temperature, lowest first")
    assert answer.values[1].reading.startswith("Monthly total of mean precipitation, lowest first")
    assert answer.values[1].text.count(f"2019-{driest:02}.") == 1 and "it is the lowest of 4." in answer.text
    assert answer.text.count("of the area was observed") == 1


def test_a_seasons_anomaly_has_every_other_year_around_a_leap_year(ask):
    summers = MONTHLY[MONTHS.month.isin([6, 7, 8])].groupby(lambda day: day.year).mean()
    answer = check(ask, "monthly", {'anomaly({p}, "2020-06/2020-08")': summers[2020] - summers[[2018, 2019]].mean()})
    assert "for each month of the period" in answer.text


@pytest.mark.parametrize(
    "question",
    ["total rain in 2019 and total rain in July", "How much rain fell in July, and how much rain fell in 2019?"],
)
def test_a_year_in_a_clause_of_its_own_is_not_only_the_year_of_the_other(tmp_path, question):
    file = tmp_path / "monthly.nc"
    weather(file, MONTHS, MONTHS + pd.offsets.MonthBegin(), precip=MONTHLY.to_numpy())
    answer = tiepoint.ask(question, file, no_maps=True)
    expected = [MONTHLY["2019-07-01"], MONTHLY["2019"].sum()]
    assert sorted(one.value for one in answer.values) == pytest.approx(expected, rel=1e-4), answer.text
