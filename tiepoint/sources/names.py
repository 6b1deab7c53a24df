"""What the names of files and folders say."""

import re
from functools import lru_cache
from typing import Literal

from tiepoint.sources.products.product import Product, sortable
from tiepoint.sources.products.sensors import SENSORS, find_sensor
from tiepoint.sources.times import find_time
from tiepoint.state import Encoding, Note, Orbit, Quantity

Role = Literal["before", "after"]

_SENTINEL_2 = re.compile(
    r"S2[A-D]_MSI(?P<level>L1C|L2A)_\d{8}T\d{6}(?:_N(?P<baseline>\d{4}))?"
    r"(?:_R(?P<orbit>\d{3}))?(?:_T\d\d[A-Z]{3})?(?:_(?P<made>\d{8}T\d{6}))?",
    re.IGNORECASE,
)
_EARTH_SEARCH = re.compile(r"S2[A-D]_T?\d\d?[A-Z]{3}_\d{8}(?:T\d{6}|_\d+)_(?P<level>L1C|L2A)", re.IGNORECASE)
_GRANULE = re.compile(r"(?<![A-Z\d])T\d\d[A-Z]{3}_\d{8}T\d{6}", re.IGNORECASE)
LANDSAT = re.compile(
    r"L[CEOT]0(?P<mission>[45789])_(?P<level>L[12])[A-Z]{2}_\d{6}_\d{8}(?:_(?P<made>\d{8}))?_\d\d_(?:T[12]|RT)",
    re.IGNORECASE,
)
_SENTINEL_1 = re.compile(
    r"S1(?P<unit>[A-D])_(?:IW|EW|S\d)_\w{4}_1S\w\w_\d{8}T\d{6}_\d{8}T\d{6}_(?P<orbit>\d{6})_[\dA-F]{6}(?:_[\dA-F]{4})?",
    re.IGNORECASE,
)
_HYP3 = re.compile(r"S1[A-D]_\w\w_\d{8}T\d{6}_\w{3}_RTC\d\d_G_[gs](?P<scale>[pad])\w{4}_[\dA-F]{4}")
_OPERA = re.compile(r"OPERA_L2_RTC-S1_T(?P<orbit>\d{3})-\d{6}-IW\d_\d{8}T\d{6}Z")
_HLS = re.compile(r"HLS\.(?P<kind>[LS]30)\.T\w{5}\.\d{7}T\d{6}\.v\d\.\d", re.IGNORECASE)

# Source: the naming convention in https://github.com/ASFHyP3/hyp3-docs (docs/guides/rtc_product_guide.md).
_HYP3_SCALES: dict[str, Quantity] = {"p": "power", "a": "amplitude", "d": "decibel"}
# The absolute orbit on which each satellite flew relative orbit 1, of 175. Later satellites have been rephased.
_FIRST_ORBIT = {"A": 73, "B": 27}

_SENSOR_WORD = re.compile(
    r"(?<![a-z\d])(?:sentinel[ _-]?[12]|s[12](?=[a-d]?(?![a-z\d])|(?-i:[A-Z][a-z]))|landsat[ _-]?0?[45789]|landsat|"
    r"l[cet]0[45789]|l[5789](?![a-z])|hls[ _.-]?[ls]30|modis|m[oyc]d\d\d[a-z][a-z\d]|enmap)(?!\d)",
    re.IGNORECASE,
)
_ROLE_WORD = re.compile(r"(pre|post|before|after)(?:fire|flood|event|burn|disaster|storm)?")
_PREVIEW = {"tci", "pvi", "thumb", "thumbnail", "preview", "quicklook", "browse", "overview", "logo", "legend"}
# Layers that ship with products and hold neither a measurement nor a quality band that is used.
_AUXILIARY = re.compile(
    r"(?:^|[_.])(?:AOT|WVP|MSK_[A-Z]+|(?:CLD|SNW)_\d\dm|QA_AEROSOL|CLOUD_QA|ATMOS_OPACITY|BQA|[SV][AZ]A|VCID_2|"
    r"ST_(?:QA|TRAD|URAD|DRAD|ATRAN|EMIS|EMSD|CDIST)|VI_Quality|QC_(?:Day|Night)|day_of_the_year|ls_map|inc_map)"
    r"(?:[_.]|$)"
)


def words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())


def is_preview(stem: str) -> bool:
    return bool(_PREVIEW.intersection(words(stem))) or "quick-look" in stem.lower()


def is_auxiliary(stem: str) -> bool:
    return bool(_AUXILIARY.search(stem))


@lru_cache(maxsize=1024)
def role_in(text: str) -> Role | None:
    plain = re.sub(r"(pre|post)[ _-]?process", "", text, flags=re.IGNORECASE)
    found = {match[1] in ("pre", "before") for word in words(plain) if (match := _ROLE_WORD.fullmatch(word))}
    if len(found) != 1:
        return None
    return "before" if found.pop() else "after"


def sensor_in(text: str) -> str | None:
    """The one sensor that a name mentions."""
    keys = {sensor.key for word in _SENSOR_WORD.findall(text) if (sensor := find_sensor(word))}
    if len(keys) > 1:
        keys.discard("landsat" if any(key.startswith("landsat-") for key in keys) else "")
    return keys.pop() if len(keys) == 1 else None


def orbit_in(text: str) -> Orbit | None:
    said = set(words(text))
    rising, falling = bool(said & {"asc", "ascending"}), bool(said & {"desc", "dsc", "descending"})
    number = re.search(r"(?<![a-z])(?:rel(?:ative)?[ _-]?orbit|orbit|track)[ _-]?(\d{1,3})(?!\d)", text, re.IGNORECASE)
    if rising == falling and not number:
        return None
    direction: Literal["ascending", "descending"] = "ascending" if rising else "descending"
    return Orbit(relative=int(number[1]) if number else None, direction=direction if rising != falling else None)


def sentinel_2_encodings(quantity: Quantity, baseline: int, origin: str) -> dict[str, Encoding]:
    """From processing baseline 04.00 on, 1000 is added to every number."""
    offset = -0.1 if baseline >= 400 else 0.0
    encoding = Encoding(quantity=quantity, scale=1e-4, offset=offset, basis="metadata", origin=origin)
    return {band.label or "": encoding for band in SENSORS["sentinel-2"].bands}


@lru_cache(maxsize=256)
def product_in(text: str) -> Product | None:
    """What a mission's own product name declares."""
    if match := _SENTINEL_2.search(text) or _EARTH_SEARCH.search(text):
        return _sentinel_2(match)
    if match := LANDSAT.search(text):
        return _landsat(match)
    if match := _HLS.search(text):
        return Product(match[0], f"hls-{match['kind'].lower()}", find_time(match[0]), quantity="surface_reflectance")
    if match := _SENTINEL_1.search(text):
        first = _FIRST_ORBIT.get(match["unit"].upper())
        orbit = Orbit(relative=(int(match["orbit"]) - first) % 175 + 1) if first else None
        return Product(match[0], "sentinel-1", find_time(match[0]), orbit)
    if match := _HYP3.search(text):
        return Product(match[0], "sentinel-1", find_time(match[0]), quantity=_HYP3_SCALES[match["scale"]])
    if match := _OPERA.search(text):
        orbit = Orbit(relative=int(match["orbit"]))
        return Product(match[0], "sentinel-1", find_time(match[0]), orbit, quantity="power")
    if match := _GRANULE.search(text):
        return Product(sensor="sentinel-2", time=find_time(match[0]))
    return None


def _sentinel_2(match: re.Match[str]) -> Product:
    parts = match.groupdict()
    quantity: Quantity = "surface_reflectance" if parts["level"].upper() == "L2A" else "toa_reflectance"
    baseline = parts.get("baseline")
    origin = f"the baseline N{baseline} in the product's name"
    return Product(
        name=match[0],
        sensor="sentinel-2",
        time=find_time(match[0]),
        orbit=Orbit(relative=int(parts["orbit"])) if parts.get("orbit") else None,
        processed=sortable(baseline, parts.get("made")),
        quantity=quantity,
        encodings=sentinel_2_encodings(quantity, int(baseline), origin) if baseline else {},
    )


def _landsat(match: re.Match[str]) -> Product:
    key, time, processed = f"landsat-{match['mission']}", find_time(match[0]), sortable(match["made"])
    if match["level"].upper() == "L2":
        return Product(match[0], key, time, processed=processed, quantity="surface_reflectance")
    # Landsat 8 and 9 share one gain among all scenes. The gains of earlier missions are only in the MTL file.
    raw = Encoding(quantity="digital_number", origin="Level-1 without its MTL file")
    fixed = Encoding(quantity="toa_reflectance", scale=2e-5, offset=-0.1, origin="the Landsat Level-1 convention")
    is_oli = match["mission"] in "89"
    encodings = {
        band.label or "": fixed if is_oli and not band.name.startswith("lwir") else raw for band in SENSORS[key].bands
    }
    note = Note(
        code="assumed.no_sun_elevation",
        text=f"{match[0]} has no MTL file, so its reflectance is not corrected for the sun's elevation.",
    )
    return Product(match[0], key, time, processed=processed, encodings=encodings, assumptions=(note,) * is_oli)
