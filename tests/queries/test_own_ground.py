"""Each measure is of its own ground, whatever else the query asks, and says no only of ground that it saw."""

import geopandas
import numpy as np
import pytest
import shapely
from scipy.ndimage import distance_transform_edt

import tiepoint
from tests.queries.conftest import by_label, outlines
from tests.scenes import NORTH, UTM, UTM_SCALE, WEST, block, grid, pixel_ring, polygons, texture, write

SHAPE, SCENE = (200, 200), np.s_[60:120, 60:120]
HECTARES = 0.01 / UTM_SCALE**2
PEOPLE = np.random.default_rng(0).integers(20, 200, (20, 20)).astype(float)
SHARED_OUT = np.kron(PEOPLE, np.ones((10, 10))) / 100
HEIGHTS = 100 + 2.0 * np.indices(SHAPE)[1] + texture(SHAPE)
GREEN = block(65, 65, 85, 115)
COVER = np.where(block(70, 130, 80, 140), 50, np.where(np.indices(SHAPE)[1] < 100, 10, 40))
P, E, G = 'layer("population")', 'layer("elevation")', 'layer("NDVI") > 0.5'
LOTS = {"west": np.s_[0:200, 0:100], "east": np.s_[0:200, 100:200]}


@pytest.fixture(scope="module")
def valley(tmp_path_factory):
    """A small scene, a corner of it clouded, among rasters of the whole valley."""
    folder = tmp_path_factory.mktemp("valley")
    ndvi = np.where(block(105, 60, 120, 80), np.nan, np.where(GREEN, 0.8, 0.2) + 0.01 * texture(SHAPE))
    write(folder / "ndvi_2021-06-01.tif", ndvi[SCENE], ["NDVI"], transform=grid(10, WEST + 600, NORTH - 600))
    write(folder / "population.tif", PEOPLE, ["population"], transform=grid(100))
    write(folder / "dem.tif", HEIGHTS, ["elevation"])
    write(folder / "ESA_WorldCover_2021.tif", COVER, dtype="uint8", nodata=0)
    properties = [{"name": "west", "price": 5, "crop": ""}, {"name": "east", "price": None, "crop": "rye"}]
    outlines(folder / "lots.geojson", LOTS.values(), properties)
    geopandas.GeoSeries([shapely.LineString([(WEST, NORTH - 1000), (WEST + 2000, NORTH - 1000)])], crs=UTM).to_file(
        folder / "road.gpkg"
    )
    geopandas.GeoSeries.from_xy(WEST + np.arange(50, 2000, 100), [NORTH - 1000] * 20, crs=UTM).to_file(
        folder / "posts.gpkg"
    )
    outlines(folder / "well.geojson", [np.s_[93:107, 84:98]], [{"name": "well"}])
    return folder


def asked(valley, text, *more, **options):
    rasters = sorted(valley.glob("*.tif"))
    answer = tiepoint.query(text, *rasters, *(valley / name for name in more), **{"no_maps": True, **options})
    assert answer.status == "answered", answer.text
    return answer


def test_what_needs_no_imagery_is_not_cut_by_it(valley):
    text = f'answer(a={G}, b=over_space({P}, "sum"), c=over_space({E}, "max"), d=layer("forest"))'
    answer = asked(valley, text, no_maps=False)
    right = [GREEN.sum() * HECTARES, PEOPLE.sum(), HEIGHTS.max(), (COVER == 10).sum() * HECTARES]
    assert [value.value for value in answer.values] == pytest.approx(right, rel=1e-4)
    assert answer.trust == "verified"


def test_a_zones_denominator_is_of_all_the_zone(valley):
    people = f'over_space({P}, "sum", by=features("lots")'
    answer = asked(valley, f"{people}, within={G}) / {people})", "lots.geojson")
    right = {name: (SHARED_OUT * GREEN)[lot].sum() / SHARED_OUT[lot].sum() for name, lot in LOTS.items()}
    assert by_label(answer) == pytest.approx(right, rel=1e-3)


def test_a_zone_beyond_the_imagery_is_unobserved_inside_an_area_too(valley, tmp_path):
    north = polygons(tmp_path / "north.geojson", pixel_ring(0, 0, 100, 200))
    answer = asked(valley, f'area({G}, by=features("lots"))', "lots.geojson", aoi=north)
    assert {row.label: row.observed for row in answer.rows} == pytest.approx({"west": 0.16, "east": 0.08}, abs=1e-3)


def test_a_buffer_goes_on_where_the_imagery_ends(valley):
    near = f"within=buffer({G}, 300)"
    text = f'answer(a=over_space({P}, "sum", {near}), b=exists(layer("built-up"), {near}))'
    people, built = asked(valley, text).values
    assert people.value == pytest.approx(SHARED_OUT[distance_transform_edt(~GREEN) <= 30.5].sum(), rel=1e-3)
    assert built.value is True


def test_a_buffer_starts_from_ground_far_outside_the_area(tmp_path):
    heights = write(tmp_path / "dem.tif", np.tile(100.0 + np.arange(400), (20, 1)), ["elevation"])
    east = polygons(tmp_path / "east.geojson", pixel_ring(0, 300, 20, 400))
    answer = tiepoint.query(f"share(buffer({E} < 149.5, 3000))", heights, aoi=east, no_maps=True)
    assert answer.value == pytest.approx(50, abs=0.6)


def test_one_date_is_not_cut_to_anothers_footprint(tmp_path):
    write(tmp_path / "ESA_WorldCover_2020.tif", COVER, dtype="uint8", nodata=0)
    write(tmp_path / "ESA_WorldCover_2021.tif", COVER[:120], dtype="uint8", nodata=0)
    then, now = (f'area(layer("forest", during="{year}"))' for year in (2020, 2021))
    answer = tiepoint.query(f'answer(a=net_change(layer("forest")), b={now}, c={then})', tmp_path, no_maps=True)
    assert [value.value for value in answer.values] == pytest.approx([0, 12000 * HECTARES, 20000 * HECTARES], rel=1e-4)
    assert tiepoint.query(f"{now} - {then}", tmp_path, no_maps=True).trust == "doubtful"


WELL, F = shapely.box(840, 930, 980, 1070), 'features("well")'
RING = WELL.buffer(130, 64).difference(WELL)


@pytest.mark.parametrize(
    ("within", "shape"),
    [
        (f"buffer({F}, 130) and not {F}", RING),
        (f"not buffer({F}, 700)", shapely.box(0, 0, 2000, 2000).difference(WELL.buffer(700, 64))),
        (f'{F} or features("east")', shapely.box(1000, 0, 2000, 2000).union(WELL)),
    ],
)
def test_logic_on_outlines_takes_the_exact_part_of_each_pixel(valley, within, shape):
    rows, columns = 100 * np.indices(PEOPLE.shape)
    parts = shapely.area(shapely.intersection(shapely.box(columns, rows, columns + 100, rows + 100), shape)) / 1e4
    answer = asked(valley, f'over_space({P}, "sum", within={within})', "well.geojson", "lots.geojson")
    assert (answer.value, answer.observed) == pytest.approx(((PEOPLE * parts).sum(), 1), rel=1e-3)
    assert answer.range.low == answer.range.high


def test_the_area_of_a_ring_reaches_past_the_imagery(valley):
    text = f"area(buffer({F}, 900) and not {F})"
    answer = tiepoint.query(text, valley / "ndvi_2021-06-01.tif", valley / "well.geojson")
    assert answer.value == pytest.approx(WELL.buffer(900, 64).difference(WELL).area / 1e4, rel=2e-3)


def test_lines_and_points_in_polygons_need_no_imagery(valley):
    ring = f"within=buffer({F}, 500) and not {F}"
    parts = {
        f'length(features("road"), {ring})': 1000,
        'length(features("road"), within=features("lots"))': 2000,
        f'count(features("posts"), {ring})': 10,
        f'count(features("posts"), within=not {F})': 18,
        f"area(distance({F}) < 500)": WELL.buffer(500, 64).area / 1e4,
    }
    text = f"answer({', '.join(f'a{at}={part}' for at, part in enumerate(parts))})"
    names = ("ndvi_2021-06-01.tif", "well.geojson", "lots.geojson", "road.gpkg", "posts.gpkg")
    answer = tiepoint.query(text, *(valley / name for name in names), no_maps=True)
    assert [value.value for value in answer.values] == pytest.approx(list(parts.values()), rel=2e-3)


def test_a_mask_and_a_polygon_end_at_its_edge_and_not_at_a_pixels(valley):
    assert asked(valley, f"area({P} > 0 and {F})", "well.geojson").value == pytest.approx(196 * HECTARES, rel=1e-4)


def test_a_coarse_rasters_pixels_count_once_beside_a_fine_one(valley, tmp_path):
    coarse, layer = write(tmp_path / "zeta.tif", PEOPLE, ["zeta"], transform=grid(100)), 'layer("zeta")'
    parts = (
        f'over_space({layer}, "pixel_sum", within=layer("forest"))',
        f'over_space({layer}, "count", within=layer("forest"))',
        f'over_space(focal({layer}, "count", 250), "max", within=layer("forest"))',
    )
    text = f"answer({', '.join(f'a{at}={part}' for at, part in enumerate(parts))})"
    answer = tiepoint.query(text, coarse, valley / "ESA_WorldCover_2021.tif", no_maps=True)
    assert [value.value for value in answer.values] == pytest.approx([PEOPLE[:, :10].sum(), 200, 5.1**2], rel=1e-3)


def test_people_keep_their_own_pixels_through_any_arithmetic(valley):
    sides = (f"if_else({E} > 0, {P}, 0) > 100", f"if_else({E} < 0, 5, {P} + 10) > 110", f"{P} / 2 > 50 and {E} > 0")
    answer = asked(valley, f"answer({', '.join(f'a{at}=share({side})' for at, side in enumerate(sides))})")
    assert [value.value for value in answer.values] == pytest.approx([100 * (PEOPLE > 100).mean()] * 3, rel=1e-3)


def test_a_count_of_a_column_leaves_out_its_blanks(valley):
    lots = 'features("lots")'
    text = f'answer(a=over_rows(column({lots}, "price"), "count"), b=count(column({lots}, "crop")), c=count({lots}))'
    assert [value.value for value in asked(valley, text, "lots.geojson").values] == [1, 1, 2]


HIGHEST, LOWEST = (f'over_space(layer("NDVI"), "{reducer}"' for reducer in ("max", "min"))


def test_an_extreme_of_partly_unseen_ground_is_only_a_bound(valley):
    verdicts = {
        f"{HIGHEST}) > 0.9": None,
        f"{HIGHEST}) > 0.7": True,
        f"{LOWEST}) < 0": None,
        f"{LOWEST}) > 0.5": False,
        f'over_rows({HIGHEST}, by=features("lots")), "max") > 0.9': None,
        f'over_rows({LOWEST}, by=features("lots")) > 0, "all")': None,
        f'{HIGHEST}, within=observed(layer("NDVI"))) > 0.9': False,
        f'over_space({E}, "max") > 900': False,
        f'over_rows(area(patches({G})), "max") > 12': None,
        f"count(keep(patches({G}), area(patches({G})) > 12)) > 0": None,
        f'over_rows(area({G}, by=features("lots")), "mean") > 6': None,
    }
    text = f"answer({', '.join(f'a{at}={test}' for at, test in enumerate(verdicts))})"
    assert [value.value for value in asked(valley, text, "lots.geojson").values] == list(verdicts.values())


def test_the_sea_around_an_island_hides_no_summit(tmp_path):
    island = write(tmp_path / "dem.tif", np.where(GREEN, HEIGHTS, np.nan), ["elevation"], nodata=np.nan)
    assert tiepoint.query(f'over_space({E}, "max") > 900', island, no_maps=True).value is False


def test_a_partly_seen_total_of_change_has_no_floor(tmp_path):
    write(tmp_path / "population_2015.tif", PEOPLE, ["population"], transform=grid(100))
    write(tmp_path / "population_2020.tif", 0.8 * PEOPLE[:18], ["population"], transform=grid(100))
    then, now = (f'layer("population", during="{year}")' for year in (2015, 2020))
    answer = tiepoint.query(f'over_space({now} - {then}, "sum") < 0', tmp_path, no_maps=True)
    assert (answer.value, answer.cause) == (None, "statistical.cannot_tell")


def test_what_a_cloudy_date_did_see_counts_towards_a_peak(tmp_path):
    for month, (rows, seen) in enumerate([(5, 40), (20, 28), (8, 40)], start=5):
        ndvi = np.where(block(0, 0, rows, 40, (40, 40)), 0.8, 0.2) + 0.01 * texture((40, 40))
        ndvi[seen:] = np.nan
        write(tmp_path / f"ndvi_2021-0{month}-01.tif", ndvi, ["NDVI"])
    text = (
        f'answer(a=over_time(area({G}), "max"), b=over_time(area({G}) > 5, "any"), c=over_time(area({G}), "max") > 10)'
    )
    most, ever, far_more = tiepoint.query(text, tmp_path, no_maps=True).values
    assert (most.value, ever.value, far_more.value) == (pytest.approx(800 * HECTARES, rel=1e-4), True, None)
