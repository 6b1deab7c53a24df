"""A coarse raster beside a fine one, and zones that cut its pixels, against arrays that are enlarged here."""

import numpy as np
import pytest

import tiepoint
from tests.queries.conftest import by_label, outlines
from tests.scenes import grid, pixel_ring, polygons, texture, write
from tiepoint.agents.compiling import grids

PEOPLE = np.random.default_rng(0).integers(90, 200, (10, 10)).astype(float)
SHARED_OUT = np.kron(PEOPLE, np.ones((9, 9))) / 81
COVER = np.full((90, 90), 40)
COVER[::10], COVER[:, :30] = 50, 10
CROWDED = np.kron(PEOPLE > 100, np.ones((9, 9), bool))
P, BUILT = 'layer("population")', 'layer("built-up")'


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    folder = tmp_path_factory.mktemp("town")
    write(folder / "population.tif", PEOPLE, ["population"], transform=grid(90))
    write(folder / "ESA_WorldCover_2021.tif", COVER, dtype="uint8", nodata=0, transform=grid(10))
    places = [np.s_[1:9, 0:20], np.s_[11:19, 20:40], np.s_[21:29, 40:60]]
    outlines(folder / "lots.geojson", places, [{"name": name} for name in "abc"])
    return folder


def asked(town, text, *more, **options):
    inputs = (town / name for name in ("population.tif", "ESA_WorldCover_2021.tif", *more))
    return tiepoint.query(text, *inputs, no_maps=True, **options)


@pytest.mark.parametrize(
    ("text", "right"),
    [
        (f'over_space({P}, "sum", within={BUILT})', SHARED_OUT[COVER == 50].sum()),
        (f'over_space({P}, "sum", within={BUILT} and {P} > 100)', SHARED_OUT[(COVER == 50) & CROWDED].sum()),
        (f"share({P} > 100 and {BUILT})", 100 * ((COVER == 50) & CROWDED).mean()),
        (f'answer(a=over_space({P}, "max"), b=area({BUILT}))', PEOPLE.max()),
        (f'answer(a=share({BUILT}), b=over_space({P}, "sum"))', 100 * (COVER == 50).mean()),
    ],
)
def test_streets_do_not_vanish_and_people_are_not_thinned(town, text, right):
    answer = asked(town, text)
    assert (answer.value, answer.trust) == (pytest.approx(right, rel=1e-4), "verified")


def test_a_fine_layer_that_is_too_large_to_set_the_grid_leaves_a_doubt(town, monkeypatch):
    monkeypatch.setattr(grids, "_MOST_VALUES", 1000)
    assert asked(town, f'over_space({P}, "sum", within={BUILT})').trust == "doubtful"


def test_a_zone_with_none_of_a_class_has_a_zero(town):
    shares = 'share(layer("land cover"), by=features("lots"))'
    text = f'answer(a=pick({shares}, "Cropland", key="class"), b=over_rows({shares}, "mean", by="class"))'
    cropland, means = asked(town, text, "lots.geojson").values
    assert by_label(cropland) == pytest.approx({"a": 0, "b": 50, "c": 100}, abs=0.01)
    assert by_label(means) == pytest.approx({"Cropland": 50, "Tree cover": 50}, abs=0.01)


def test_a_pixel_that_zones_and_the_area_both_cut_counts_by_their_shared_part(town, tmp_path):
    places = [np.s_[0:20, 0:30], np.s_[0:20, 32:50], np.s_[0:20, 32:50]]
    lots = outlines(tmp_path / "lots.geojson", places, [{"name": name} for name in "abc"])
    east = polygons(tmp_path / "east.geojson", pixel_ring(0, 29, 90, 90))
    answer = tiepoint.query(f'over_space({P}, "sum", by=features("lots"))', town / "population.tif", lots, aoi=east)
    first, second = SHARED_OUT[:20, 29].sum(), SHARED_OUT[:20, 32:50].sum()
    assert by_label(answer.values[0]) == pytest.approx({"a": first, "b": second, "c": second}, rel=2e-3)
    assert answer.value == pytest.approx(first + second, rel=2e-3)


@pytest.fixture(scope="module")
def greenery(tmp_path_factory):
    """Two dates of the town's north-west, the later half hidden, and its people in three years."""
    folder, ndvi = tmp_path_factory.mktemp("greenery"), 0.6 + 0.04 * texture((45, 45), 1)
    write(folder / "ndvi_2021-06-01.tif", ndvi, ["NDVI"], nodata=np.nan)
    write(folder / "ndvi_2021-07-01.tif", np.where(np.arange(45) < 22, ndvi, np.nan), ["NDVI"], nodata=np.nan)
    for year, growth in ((2000, 1), (2020, 2), (2021, 3)):
        write(folder / f"population_{year}.tif", PEOPLE * growth, ["population"], transform=grid(90))
    return folder


GREEN = 'layer("NDVI", during="2021-06-01") > 0.3'


@pytest.mark.parametrize(("year", "growth"), [(2000, 1), (2021, 3)])
def test_people_are_of_the_year_that_is_named(greenery, year, growth):
    answer = tiepoint.query(f'over_space(layer("population", during="{year}"), "sum", within={GREEN})', greenery)
    assert answer.value == pytest.approx(growth * PEOPLE[:5, :5].sum(), rel=1e-4)


def test_a_ratio_of_what_ends_with_the_imagery_says_so(greenery):
    people = 'over_space(layer("population", during="2000"), "sum"'
    answer = tiepoint.query(f"{people}, within={GREEN}) / {people})", greenery, no_maps=True)
    assert answer.value == pytest.approx(PEOPLE[:5, :5].sum() / PEOPLE.sum(), rel=1e-4)
    assert "only as far as ndvi_2021-06-01 reaches" in answer.text


def test_a_difference_between_unequal_views_is_doubted(greenery):
    answer = tiepoint.query(f"area({GREEN.replace('-06-', '-07-')}) - area({GREEN})", greenery, no_maps=True)
    assert (answer.trust, answer.cause) == ("doubtful", "statistical.unequal_views")
