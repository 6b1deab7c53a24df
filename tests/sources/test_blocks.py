"""Large GeoTIFFs are decoded without GDAL, once, and to the numbers that were written."""

import hashlib
from collections import Counter

import numpy as np
import pytest
import rasterio

import tiepoint
from tests import scenes
from tests.sources.files import pixels, scene_in
from tiepoint.contracts import hashing
from tiepoint.contracts.errors import TiepointError
from tiepoint.engine import passes
from tiepoint.sources import fingerprints
from tiepoint.sources.rasters import blocks
from tiepoint.sources.rasters.blocks import Blocks
from tiepoint.state import Box

TILED = {"tiled": True, "blockxsize": 256, "blockysize": 512, "compress": "deflate", "zlevel": 1}


@pytest.fixture(autouse=True)
def small_files_too(monkeypatch):
    monkeypatch.setattr(blocks, "SMALLEST_RASTER", 0)


def written(path, numbers, **options):
    count, height, width = numbers.shape
    place = {"crs": scenes.UTM, "transform": scenes.grid()}
    with rasterio.open(
        path, "w", "GTiff", width, height, count, dtype=numbers.dtype, **place, **TILED | options
    ) as file:
        file.write(numbers)
    return path


def numbers_of(dtype, count=1):
    return np.random.default_rng(0).uniform(-100 * (dtype[0] != "u"), 100, (count, 530, 300)).astype(dtype)


@pytest.mark.parametrize("layout", [{"interleave": "band"}, {"interleave": "pixel", "bigtiff": "yes"}])
@pytest.mark.parametrize(
    ("dtype", "options"),
    [
        ("uint16", {"predictor": 2}),
        ("int16", {"predictor": 2, "endianness": "big"}),
        ("uint8", {"predictor": 1}),
        ("int32", {"predictor": 2}),
        ("float32", {"predictor": 3}),
    ],
)
def test_any_box_of_any_bands(tmp_path, dtype, options, layout):
    numbers = numbers_of(dtype, 3)
    with rasterio.open(written(tmp_path / "a.tif", numbers, **options, **layout)) as file:
        found = Blocks.of(file)
    for bands, box in (([3, 1], Box(100, 200, 530, 300)), ([2], Box(512, 256, 529, 290))):
        assert np.array_equal(found.read(bands, box), numbers[np.subtract(bands, 1), *box.within(Box(0, 0, 0, 0))])
    found.close()


@pytest.mark.parametrize(
    ("dtype", "options"),
    [
        ("uint16", {"nbits": 12}),
        ("float32", {"nbits": 16, "predictor": 3}),
        ("float32", {"predictor": 2}),
        ("uint16", {"compress": "lzw"}),
        ("uint16", {"tiled": False}),
    ],
)
def test_other_layouts_are_left_to_gdal(tmp_path, dtype, options):
    with rasterio.open(written(tmp_path / "a.tif", numbers_of(dtype), **options)) as file:
        assert Blocks.of(file) is None


def test_an_absent_block_is_no_data(tmp_path):
    numbers = numbers_of("uint16") + 1
    numbers[:, :512, :256] = 0
    path = written(tmp_path / "red.tif", numbers, nodata=0, sparse_ok=True)
    np.testing.assert_array_equal(pixels(scene_in(path)), np.where(numbers, numbers, np.nan))


@pytest.mark.parametrize(("dtype", "predictor"), [("uint16", 2), ("float32", 3)])
def test_a_damaged_block_is_an_error(tmp_path, dtype, predictor):
    path = written(tmp_path / "red.tif", numbers_of(dtype), predictor=predictor)
    scene, content = scene_in(path), bytearray(path.read_bytes())
    content[len(content) // 3] ^= 0x10
    path.write_bytes(content)
    with pytest.raises(TiepointError, match="damaged"):
        pixels(scene)


@pytest.mark.parametrize(("block", "window"), [(1024, "1024"), (1024, "256"), (512, "1024")])
def test_each_block_is_decoded_once_for_a_rehearsal_and_its_pass(tmp_path, monkeypatch, block, window):
    decoded, decode = [], Blocks._samples
    monkeypatch.setattr(Blocks, "_samples", lambda self, place: decoded.append(place) or decode(self, place))
    monkeypatch.setattr(passes, "LARGE_JOB_PIXELS", 1000)
    monkeypatch.setenv("TIEPOINT_WINDOW", window)
    ndvi = np.random.default_rng(0).uniform(0.2, 0.8, (1, 1100, 2100)).astype("float32")
    path = written(tmp_path / "ndvi.tif", ndvi, predictor=3, blockxsize=block, blockysize=block)
    answer = tiepoint.ask("mean NDVI", path, no_maps=True)
    assert answer.value == pytest.approx(ndvi.mean(), abs=1e-5)
    assert "rehearsal" in {attempt.look for attempt in tiepoint.load(answer.run).attempts}
    assert Counter(decoded) == Counter(range(-(-1100 // block) * -(-2100 // block)))


def test_a_file_hashed_ahead_is_not_read_again_unless_it_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(hashing, "_PIECE_AHEAD_BYTES", 1000)
    monkeypatch.setattr(hashing, "_LARGE_BYTES", 1000)
    path, hashed, plainly = tmp_path / "scene" / "red.tif", [], hashlib.file_digest
    monkeypatch.setattr(hashlib, "file_digest", lambda file, kind: hashed.append(file.name) or plainly(file, kind))
    path.parent.mkdir()
    path.write_bytes(bytes(range(250)) * 10)
    hashing.hash_ahead([str(tmp_path)]).join()
    for reads in ([], [str(path)]):
        assert fingerprints.fingerprints([str(path)])[0].digest == hashlib.sha256(path.read_bytes()).hexdigest()
        assert hashed == reads
        path.write_bytes(b"other")
