"""Several years of land cover and of NDVI, against the arrays that they are written from."""

import numpy as np
import pytest

import tiepoint
from tests.queries.conftest import by_label, outlines
from tests.scenes import pixel_ring, polygons, texture, write

COVER = {2019: np.where(np.arange(60) < 40, 10, 40) * np.ones((40, 1), int)}
for _year, _place, _code in ((2020, np.s_[:10, :10], 40), (2021, np.s_[20:, :15], 50), (2022, np.s_[:5, 30:40], 40)):
    COVER[_year] = COVER[_year - 1].copy()
    COVER[_year][_place] = _code
ZONES = {"west": np.s_[0:40, 0:30], "Cropland": np.s_[0:40, 30:60]}
FOREST, CLASSES = 'layer("forest")', 'layer("land cover")'


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("years")
    for year, codes in COVER.items():
        write(folder / "maps" / f"ESA_WorldCover_{year}.tif", codes, dtype="uint8", nodata=0)
    outlines(folder / "zones.geojson", ZONES.values(), [{"name": name} for name in ZONES])

    def asked(text, *more, **options):
        return tiepoint.query(text, folder / "maps", *(folder / name for name in more), no_maps=True, **options)

    return asked


def hectares(where):
    return pytest.approx(where.sum() / 100, rel=2e-3)


@pytest.mark.parametrize("mask", [FOREST, f'features("zones") and {FOREST}'])
def test_a_year_may_end_one_loss_and_begin_the_next(ask, mask):
    pairs = [(2020, 2021), (2019, 2020), (2021, 2022), (2019, 2021)]
    losses = (f'a{at}=area(lost({mask}, since="{one}", until="{other}"))' for at, (one, other) in enumerate(pairs))
    answer = ask(f"answer({', '.join(losses)})", "zones.geojson")
    assert [one.value for one in answer.values] == [hectares((COVER[a] == 10) & (COVER[b] != 10)) for a, b in pairs]


def test_a_scene_may_end_one_change_and_begin_the_next(tmp_path):
    for year, level in ((2019, 0.3), (2020, 0.5), (2021, 0.45)):
        write(tmp_path / f"ndvi_{year}-07-01.tif", level + 0.05 * texture((40, 60)), ["NDVI"])
    changes = (
        f'over_space(change(layer("NDVI"), since="{year}", until="{year + 1}"), "mean")' for year in (2019, 2020)
    )
    answer = tiepoint.query("answer(a={}, b={})".format(*changes), tmp_path, no_maps=True)
    assert [one.value for one in answer.values] == pytest.approx([0.2, -0.05], abs=1e-5)


def test_yearly_maps_go_by_their_years(ask):
    areas = f'area({FOREST}, by="date")'
    answer = ask(f'answer(a={areas}, b=pick({areas}, "2021"), c=pick({areas}, "2021-01-01"))')
    assert by_label(answer.values[0]) == {str(year): hectares(codes == 10) for year, codes in COVER.items()}
    assert answer.values[1].value == answer.values[2].value == hectares(COVER[2021] == 10)


def test_pick_finds_the_one_key_that_has_a_label(ask):
    areas = f'area({CLASSES}, by=[features("zones"), "date"])'
    answer = ask(f'pick(pick(pick({areas}, "Built-up"), "2022"), "west")', "zones.geojson")
    assert answer.value == hectares(COVER[2022][ZONES["west"]] == 50)
    both = ask(f'pick({areas}, "Cropland")', "zones.geojson")
    assert both.status == "refused" and "zone or class" in both.text


def test_a_class_has_a_zero_in_the_years_before_it_came(ask):
    areas = f'area({CLASSES}, by="date")'
    means, steps = ask(f'answer(a=over_time({areas}, "mean"), b=steps({areas}))').values
    assert by_label(means)["Built-up"] == hectares(np.mean([codes == 50 for codes in COVER.values()], axis=0))
    assert by_label(steps)["Built-up, 2020 to 2021"] == hectares(COVER[2021] == 50)


def test_an_empty_place_holds_nothing_as_far_as_it_was_seen(tmp_path):
    depth = 0.1 + 0.05 * texture((40, 60))
    depth[:, 45:] += 2
    codes = COVER[2019].copy()
    codes[:, 45:] = 0
    files = write(tmp_path / "depth.tif", depth, ["depth"]), tmp_path / "ESA_WorldCover_2019.tif"
    write(files[1], codes, dtype="uint8", nodata=0)
    options = {"aoi": polygons(tmp_path / "aoi.geojson", pixel_ring(0, 0, 40, 80)), "no_maps": True}
    empty = tiepoint.query(f'area({CLASSES}, within=layer("depth") > 3)', *files, **options)
    assert (empty.value, empty.observed) == (0, pytest.approx(60 / 80, abs=1e-3))
    # The deep ground is there, and none of it has a class.
    hidden = tiepoint.query(f'area({CLASSES}, within=layer("depth") > 1)', *files, **options)
    assert hidden.cause == "statistical.no_valid_pixels"
