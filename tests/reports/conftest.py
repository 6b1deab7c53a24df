import os
import shutil
from datetime import UTC, date, datetime
from pathlib import Path

import numpy as np
import pytest
import rasterio

from tiepoint.engine.store import Store
from tiepoint.engine.summaries import Share, gathered, summarise
from tiepoint.reports.html import write_report
from tiepoint.state import Answer, Attempt, Band, Derivation, Grid, Interval, Layer, Plan, Record, Request, Step


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


@pytest.fixture
def stored(store):
    """Puts pixels (y × x, or with bands and times before) in the store as a pass would, and gives their layer."""

    def put(pixels, title="burned", bands=("value",), crs="EPSG:32633", transform=(10, 0, 5e5, 0, -10, 5e6), **fields):
        pixels = np.array(pixels, np.float32, ndmin=4)
        grid = Grid(crs=crs, transform=transform, shape=pixels.shape[2:], gsd=fields.pop("gsd", None))
        fields = {"quantity": "mask", "times": (Interval.days(date(2024, 6, 2)),)} | fields
        data = Derivation(tool="made", version=1, params={"title": title}, inputs={})
        layer = Layer(kind="raster", data=data, title=title, grid=grid, bands=[Band(name=n) for n in bands], **fields)
        partials = []
        for box in grid.box.tiles(256):
            window = pixels[(..., *box.within(grid.box))]
            store.save_window(layer, box, window)
            partials.append(summarise(layer, window, Share(box), grid.box))
        store.finish_pixels(layer.id, 256)
        store.save_summaries([(layer.id, *gathered(layer, partials, grid.box))])
        return layer

    return put


@pytest.fixture
def record_of():
    """A record that shows these layers by role, for cases that no recipe leads to."""

    def build(shows=None, answer=None, request=None, **fields):
        parts = {}
        if shows:
            steps = [Step(name=role, tool="made") for role in shows]
            parts = {
                "plans": [Plan(steps=steps, answer=steps[-1].name, shows={role: role for role in shows})],
                "final_plan": 0,
                "layers": {layer.id: layer for layer in shows.values()},
                "attempts": [
                    Attempt(plan=0, step=role, tool="made", look="pass", layer=layer.id, outcome="passed")
                    for role, layer in shows.items()
                ],
            }
        return Record(
            run="run-1",
            started=datetime(2025, 1, 1, tzinfo=UTC),
            software={"tiepoint": "0.1.0"},
            request=Request(**{"question": "How much?", "asked_on": date(2025, 1, 1)} | (request or {})),
            answer=Answer(**{"status": "answered", "text": "So much."} | (answer or {})),
            **parts | fields,
        )

    return build


@pytest.fixture(scope="module")
def browser():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs chromium on the PATH, or its path in CHROMIUM")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def opened(browser):
    """Opens a report offline, and holds it to asking for nothing and running nothing."""
    context = browser.new_context(offline=True)

    def open_page(path):
        page, requests, complaints = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(Path(path).as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [page.url]
        assert complaints == []
        assert page.locator("script, u, a, img:not([src^='data:'])").count() == 0
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        return page

    yield open_page
    context.close()


@pytest.fixture
def shown(opened, tmp_path):
    def show(record, store=None):
        write_report(record, store, tmp_path / "report.html")
        return opened(tmp_path / "report.html")

    return show


@pytest.fixture(scope="session")
def fire(tmp_path_factory):
    """Two scenes of woodland with a 16 ha burn between them, in a folder whose name needs escaping everywhere."""
    folder = tmp_path_factory.mktemp("fire") / "<img src=x> $a^$ 'b' \"c\""
    folder.mkdir()
    names = ("blue", "green", "red", "nir", "swir16", "swir22")
    noise = np.random.default_rng(0)
    texture = 1 + noise.normal(0, 0.08, (120, 120))
    for day, burned in (("2024-06-02", False), ("2024-06-22", True)):
        pixels = np.array([0.03, 0.06, 0.04, 0.35, 0.17, 0.08])[:, None, None] * np.ones((120, 120))
        if burned:
            pixels[:, 30:70, 50:90] = np.array([0.04, 0.05, 0.06, 0.11, 0.2, 0.2])[:, None, None]
        pixels = pixels * texture * (1 + noise.normal(0, 0.01, pixels.shape))
        profile = {"count": 6, "height": 120, "width": 120, "dtype": "float32", "crs": "EPSG:32633"}
        path = folder / f"<u>scene_{day}.tif"
        with rasterio.open(path, "w", transform=rasterio.Affine(10, 0, 5e5, 0, -10, 5e6), **profile) as file:
            file.write(pixels.astype("float32"))
            file.descriptions = names
    return folder
