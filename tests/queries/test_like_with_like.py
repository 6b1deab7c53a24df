"""Dates that saw different ground, and years that missed different months, make no change that is not there."""

import numpy as np
import pytest

import tiepoint
from tests.queries.conftest import outlines
from tests.scenes import block, grid, texture, write
from tiepoint.subjects.imagery import levelling

SHAPE = (60, 90)
GROUND = 0.2 + 0.005 * np.indices(SHAPE)[1] + 0.01 * texture(SHAPE)
MEAN, BY_FIELD = (f'over_space(layer("NDVI"), "mean"{by})' for by in ("", ', by=features("fields")'))
UNLIKE = ("doubtful", "statistical.unlike_ground")


def season(folder, levels, hidden):
    for month, (level, gaps) in enumerate(zip(levels, hidden, strict=True), start=3):
        write(folder / f"ndvi_2021-{month:02}-01.tif", np.where(gaps, np.nan, GROUND + level), ["NDVI"], nodata=np.nan)
    outlines(folder / "fields.geojson", [np.s_[0:30, 0:90], np.s_[30:60, 0:90]], [{"name": name} for name in "NS"])
    return folder


def asked(folder, text):
    inputs = (*sorted(folder.glob("*.tif")), *folder.glob("*.geojson" if "fields" in text else "none"))
    answer = tiepoint.query(text, *inputs, no_maps=True)
    assert answer.status == "answered", answer.text
    return answer


def test_ground_that_drops_out_of_view_is_no_change(tmp_path):
    folder = season(tmp_path, [0] * 6, [False] * 3 + [block(0, 54, 60, 90, SHAPE)] * 3)
    march, august = (MEAN.replace('"NDVI"', f'"NDVI", during="2021-{month}"') for month in ("03", "08"))
    early, late = (MEAN.replace('"NDVI"', f'"NDVI", during="{one}"') for one in ("2021-03/2021-05", "2021-06/2021-08"))
    changes = (
        f'over_time({MEAN}, "trend")',
        f"sudden_drops({MEAN}, 0.05)",
        f"steps({MEAN.replace('mean', 'median')})",
        'steps(share(layer("NDVI") > 0.45))',
        f"{august} - {march}",
        f"{august} < {march}",
        " - ".join(f'over_time({one}, "mean")' for one in (late, early)),
    )
    text = f"answer(level=over_time({MEAN}, 'mean'), {', '.join(f'a{at}={one}' for at, one in enumerate(changes))})"
    level, *values = asked(folder, text).values
    assert [(value.trust, value.cause) for value in values] == [UNLIKE] * len(changes)
    assert level.trust == "verified"
    seen_throughout = 'within=over_time(observed(layer("NDVI")), "all")'
    steady = asked(folder, f'over_time(over_space(layer("NDVI"), "mean", {seen_throughout}), "trend")')
    assert (steady.value, steady.trust) == (pytest.approx(0, abs=1e-6), "verified")


def test_the_field_whose_drop_is_only_cloud_is_named(tmp_path):
    folder = season(tmp_path, [0] * 6, [False] * 3 + [block(30, 54, 60, 90, SHAPE)] * 3)
    answer = asked(folder, f"sudden_drops({BY_FIELD}, 0.05)")
    assert (answer.trust, answer.cause) == UNLIKE
    assert "another for S, 2021-05-01 to 2021-06-01" in answer.text


def test_a_long_table_is_judged_by_some_of_its_zones(tmp_path, monkeypatch):
    monkeypatch.setattr(levelling, "_MOST_ROWS", 1)
    folder = season(tmp_path, [0] * 6, [False] * 3 + [block(31, 54, 32, 90, SHAPE)] * 3)
    outlines(
        folder / "fields.geojson",
        [np.s_[at : at + 1, 0:90] for at in range(60)],
        [{"name": f"F{at}"} for at in range(60)],
    )
    drops, steps = asked(folder, f"answer(a=sudden_drops({BY_FIELD}, 0.05), b=steps({BY_FIELD}))").values
    assert (drops.trust, steps.trust) == ("doubtful", "verified")
    assert "another for F31, 2021-05-01 to 2021-06-01" in steps.text


def test_scattered_cloud_leaves_a_true_change_verified(tmp_path):
    levels = np.array([0.3, 0.28, 0.26, 0.04, 0.02, 0])
    folder = season(tmp_path, levels, [texture(SHAPE, seed) > 0.7 for seed in range(1, 7)])
    text = f'answer(a=over_time({BY_FIELD}, "trend"), b=sudden_drops({MEAN}, 0.1), c=steps({MEAN}))'
    answer = asked(folder, text)
    assert (answer.trust, answer.values[1].value) == ("verified", "2021-05-01 to 2021-06-01")
    assert [row.value for row in answer.values[2].rows] == pytest.approx(np.diff(levels), abs=0.015)


def test_a_true_drop_stays_verified_though_the_view_changes(tmp_path):
    folder = season(tmp_path, [0.3] * 3 + [0] * 3, [False] * 3 + [block(0, 84, 60, 90, SHAPE)] * 3)
    answer = asked(folder, f"sudden_drops({MEAN}, 0.1)")
    assert (answer.value, answer.trust) == ("2021-05-01 to 2021-06-01", "verified")


@pytest.mark.parametrize(("columns", "trust"), [(28, "doubtful"), (30, "verified")])
def test_a_narrower_map_is_no_loss_of_people(tmp_path, columns, trust):
    people = np.random.default_rng(0).integers(80, 120, (30, 30))
    write(tmp_path / "population_2015.tif", people, ["population"], transform=grid(100))
    write(tmp_path / "population_2020.tif", 1.03 * people[:, :columns], ["population"], transform=grid(100))
    answer = asked(tmp_path, 'steps(over_space(layer("population"), "sum"), percent=True)')
    assert answer.trust == trust
    assert "about 3.0" in answer.text if columns < 30 else answer.value == pytest.approx(3, rel=1e-4)


def test_a_class_under_one_maps_gap_is_not_lost(tmp_path):
    cover = np.where(block(0, 0, 20, 30, SHAPE), 50, 40)
    write(tmp_path / "ESA_WorldCover_2020.tif", cover, dtype="uint8", nodata=0)
    write(tmp_path / "ESA_WorldCover_2021.tif", cover * ~block(0, 0, 20, 15, SHAPE), dtype="uint8", nodata=0)
    answer = asked(tmp_path, 'steps(area(layer("land cover")))')
    assert (answer.trust, answer.cause) == UNLIKE
    assert "Built-up" in answer.text.partition("another for")[2]


def test_a_date_that_saw_only_the_green_ground_is_no_peak(tmp_path):
    folder = season(tmp_path, [0, 0.02, 0.05, 0.02, 0], [block(0, 0, 60, 40, SHAPE)] + [False] * 4)
    by_date = 'over_space(layer("NDVI"), "mean", by="date")'
    answer = asked(folder, f'answer(a=over_time({MEAN}, "when_max"), b=rank({by_date}, top=1))')
    assert [(value.trust, value.cause) for value in answer.values] == [UNLIKE] * 2
    assert answer.text.count("over like ground it is 2021-05-01") == 2


YEARS, MONTHS = {2017: -0.06, 2018: 0.08, 2019: 0.0, 2020: 0.04}, {4: 0, 5: 0.1, 6: 0.3, 7: 0.3, 8: 0.1, 9: 0}


def summers(folder, has_files):
    """The last one's June and July are mostly clouded, or are not there."""
    for year, month in ((year, month) for year in YEARS for month in MONTHS):
        ndvi = GROUND[:20, :20] + YEARS[year] + MONTHS[month]
        if is_clouded := year == 2020 and month in (6, 7):
            ndvi[:, :15] = np.nan
        if has_files or not is_clouded:
            write(folder / f"ndvi_{year}-{month:02}-15.tif", ndvi, ["NDVI"], nodata=np.nan)
    return folder


@pytest.mark.parametrize("has_files", [True, False])
def test_yearly_means_of_unlike_months_are_doubted(tmp_path, has_files):
    mean = {year: f'over_time(layer("NDVI", during="{year}"), "mean")' for year in YEARS}
    text = f'answer(a=steps(over_time({MEAN}, "mean", per="year")), b={mean[2020]} - {mean[2019]}, '
    steps, clouded, clear = asked(summers(tmp_path, has_files), f"{text}c={mean[2018]} - {mean[2017]})").values
    assert (steps.cause, clouded.cause) == ("statistical.unlike_ground", "statistical.unlike_months")
    assert "another for 2019 to 2020" in steps.text
    assert (clear.value, clear.trust) == (pytest.approx(0.14, abs=1e-5), "verified")


def test_never_is_said_of_the_dates_that_were_seen(tmp_path):
    answer = asked(summers(tmp_path, True), 'exists(layer("NDVI", during="2020") > 0.9)')
    assert answer.value is False
    assert "unseen on 25% of the dates" in answer.text


@pytest.mark.parametrize("has_files", [True, False])
def test_a_year_with_clouded_months_is_no_poorer_for_them(tmp_path, has_files):
    summers(tmp_path, has_files)
    summer = 'layer("NDVI"), "2020-04/2020-09"'
    vci, departure = asked(tmp_path, f"answer(a=vci({summer}), b=departure({summer}))").values
    assert (vci.value, vci.trust) == (pytest.approx(100 * 0.10 / 0.14, abs=0.1), "verified")
    assert departure.value == pytest.approx(0.04 - np.mean(list(YEARS.values())), abs=1e-4)
