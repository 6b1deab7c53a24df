"""Patches, centres and overlapping polygons as places, against SciPy's labels and Shapely."""

import geopandas
import numpy as np
import pytest
import shapely
from scipy import ndimage

import tiepoint
from tests.queries.conftest import by_label, outlines
from tests.scenes import texture, write

COVER = np.full((40, 60), 40)
COVER[2:14, 3:23], COVER[20:30, 25:40], COVER[30:33, 40:44], COVER[35:38, 5:10] = 50, 50, 50, 50
COVER[5:8, 8:12] = 40
_LABELS, _COUNT = ndimage.label(COVER == 50, np.ones((3, 3)))
PATCHES = sorted((at + 1 == _LABELS for at in range(_COUNT)), key=lambda patch: -patch.sum())
HEIGHTS = (100 + 40 * texture(COVER.shape) + np.where(COVER == 50, 0, 60)).astype(np.float32).astype(float)
PARTS = {"all": 'patches(layer("built-up"))', "h": 'layer("elevation")'}
PARTS["large"] = "keep({all}, area({all}) > 1)".format(**PARTS)
LOTS = {"a": np.s_[0:21, 0:31], "b": np.s_[0:21, 31:60], "c": np.s_[21:40, 31:60]}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("patches")
    files = folder / "ESA_WorldCover_2021.tif", folder / "dem.tif", folder / "lots.geojson"
    write(files[0], COVER, dtype="uint8", nodata=0)
    write(files[1], HEIGHTS, ["elevation"])
    uses = ("farm", "town", "farm")
    outlines(files[2], LOTS.values(), [{"name": name, "use": use} for name, use in zip(LOTS, uses, strict=True)])
    # A lone file of polygons that the query does not name would be its area.
    return lambda text: tiepoint.query(text.format(**PARTS), *files[: 2 + ("features" in text)], no_maps=True)


def test_each_patch_is_a_zone_of_its_very_pixels(ask):
    highest, shares = ask('answer(a=over_space({h}, "max", by={all}), b=area({h} > 0, by={all}) / area({all}))').values
    assert by_label(highest) == pytest.approx({f"patch {at + 1}": HEIGHTS[one].max() for at, one in enumerate(PATCHES)})
    assert list(by_label(shares).values()) == pytest.approx([1, 1, 1], rel=1e-4)


@pytest.mark.parametrize(
    ("place", "pixels"),
    [
        ("{large}", PATCHES[0] | PATCHES[1]),
        ("not {large}", ~(PATCHES[0] | PATCHES[1])),
        ("zones(rank(area({all}), top=1, lowest=True))", PATCHES[2]),
        ('keep({all}, hit({all}, features("c")))', PATCHES[1]),
        ('zones(rank(over_space({h}, "max", by={large}), top=2))', PATCHES[0] | PATCHES[1]),
    ],
)
def test_some_patches_are_a_place(ask, place, pixels):
    assert ask(f'over_space({{h}}, "mean", within={place})').value == pytest.approx(HEIGHTS[pixels].mean())


def test_patches_are_chosen_whole_before_they_are_cut(ask):
    # In the lot, the second largest patch is the first.
    answer = ask('area(keep({all}, area({all}) < 2), within=features("c"))')
    assert answer.value == pytest.approx(PATCHES[1][LOTS["c"]].sum() / 100, rel=2e-3)


def test_no_patch_is_no_ground(ask):
    assert ask("area({h} > 0, within=keep({all}, area({all}) > 100))").value == 0
    assert ask("area({h} > 0, within=keep(patches({h} > 900), area(patches({h} > 900)) > 1))").value == 0
    assert ask("area({h} > 0, by=patches({h} > 900))").cause == "region.empty"


def test_the_patches_of_two_masks_are_not_matched_by_their_numbers(ask):
    assert ask('area({all}) / area(patches(layer("cropland")))').cause == "query.type"


def test_centres_have_their_features_columns(ask):
    farms = {"a": HEIGHTS[10, 15], "c": HEIGHTS[30, 45]}
    centres = 'centres(features(["a", "c"]))'
    every = 'centres(features("lots"))'
    answer = ask(
        f'answer(a=over_space({{h}}, "mean", by=keep({every}, column({every}, "use") == "farm")),'
        f'b=over_space({{h}}, "max", by=column({centres}, "use")),'
        f'c=over_rows(over_space({{h}}, "mean", by={centres}), "min", by=column({centres}, "use")))'
    )
    expected = [farms, {"farm": max(farms.values())}, {"farm": min(farms.values())}]
    assert [by_label(one) for one in answer.values] == [pytest.approx(one) for one in expected]


@pytest.mark.parametrize(("crs", "east"), [(32633, 499_000), (32660, 735_000)])  # The second lies across 180°.
def test_polygons_by_zone_need_no_raster(tmp_path, crs, east):
    def written(file, shapes, **columns):
        moved = geopandas.GeoSeries(shapes, crs=crs).translate(east, 5_000_000)
        geopandas.GeoDataFrame(columns, geometry=moved).to_file(tmp_path / file)
        return tmp_path / file

    def hectares(shape):
        placed = geopandas.GeoSeries([shape], crs=crs).translate(east, 5_000_000)
        longitude, latitude = placed.centroid.to_crs(4326).get_coordinates().to_numpy()[0] if shape.area else (0, 0)
        flat = placed.to_crs(f"+proj=laea +lon_0={longitude} +lat_0={latitude} +datum=WGS84")
        return pytest.approx(flat.area[0] / 1e4, rel=1e-4)

    woods = [shapely.Point(900, 500).buffer(700), shapely.box(1200, 200, 1900, 900)]
    zones = [shapely.box(1000 * at, 0, 1000 * (at + 1), 1000) for at in range(3)]
    files = written("woods.gpkg", woods), written("zones.gpkg", zones, name=list("ABC"), kind=["x", "y", "x"])
    answer = tiepoint.query(
        'w = features("woods")\nz = features("zones")\n'
        'answer(a=area(w, by=z), b=area(w, by=column(z, "kind")),'
        'c=area(w, within=features("B")), d=area(w and not z), e=area(z, within=w) / area(z),'
        'f=area(w, within=features("B")) / area(features("B")))',
        *files,
        no_maps=True,
    )
    wood, (each, kinds, within, beyond, shares, share) = shapely.union_all(woods), answer.values
    assert by_label(each) == {name: hectares(wood & zone) for name, zone in zip("ABC", zones, strict=True)}
    assert each.value == hectares(wood & shapely.union_all(zones))
    assert by_label(kinds) == {"x": hectares(wood & zones[0]), "y": hectares(wood & zones[1])}
    assert (within.value, beyond.value) == (hectares(wood & zones[1]), hectares(wood - shapely.union_all(zones)))
    wooded = {name: (wood & zone).area / zone.area for name, zone in zip("ABC", zones, strict=True)}
    assert by_label(shares) == pytest.approx(wooded, rel=1e-3) and share.value == pytest.approx(wooded["B"], rel=1e-3)


def test_patches_keep_their_numbers_beside_a_raster_of_less_ground(tmp_path):
    write(tmp_path / "ESA_WorldCover_2021.tif", COVER, dtype="uint8", nodata=0)
    write(tmp_path / "ndvi_2021-07-01.tif", 0.5 + 0.1 * texture((40, 6)), ["NDVI"])
    text = 'area(layer("NDVI") > 0, by={all}) / area({all})'.format(**PARTS)
    shares = by_label(tiepoint.query(text, tmp_path, no_maps=True).values[0])
    assert shares == pytest.approx({"patch 1": 1, "patch 2": 1}, rel=1e-4)
