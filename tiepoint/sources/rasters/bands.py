"""The words that name a band, in a description or in a file's name."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

Kind = Literal[
    "numbered", "optical", "thermal", "radar", "quality", "index", "elevation", "population", "class", "variable"
]

# Nominal centre, and the limits within which a band of known wavelength earns the name, in nanometres.
OPTICAL = {
    "coastal": (443, 400, 455), "blue": (485, 455, 515), "green": (560, 515, 600), "red": (660, 620, 690),
    "rededge1": (705, 695, 720), "rededge2": (740, 728, 755), "rededge3": (783, 765, 795), "nir": (833, 795, 850),
    "nir08": (865, 850, 885), "nir09": (945, 930, 960), "cirrus": (1375, 1360, 1390), "swir16": (1610, 1550, 1750),
    "swir22": (2200, 2080, 2350),
}  # fmt: skip

# Only the well-known ones: the whole catalogue has names such as SR and BI, which mean other things in a file's name.
_INDICES = "ndvi evi evi2 savi msavi gndvi ndre nbr nbr2 dnbr ndwi mndwi ndmi ndsi ndbi"

# Earlier rows win where two begin at the same place. `~` stands for an optional separator.
_WORDS: tuple[tuple[str, Kind, str], ...] = (
    ("coastal", "optical", "coastal(?:~(?:aerosol|blue))?"),
    ("rededge2", "optical", "red~edge~2|re2"),
    ("rededge3", "optical", "red~edge~3|re3"),
    ("nir08", "optical", "nir~08|nir~narrow|narrow~nir|red~edge~4"),
    ("rededge1", "optical", "red~edge(?:~1)?|re1"),
    ("nir09", "optical", "nir~09|water~vapou?r"),
    ("swir16", "optical", "(?:swir|short~wave~infrared)~(?:16|1)"),
    ("swir22", "optical", "(?:swir|short~wave~infrared)~(?:22|2)"),
    ("nir", "optical", "nir(?:~broad)?|near~infra~red|near~ir"),
    *((name, "optical", name) for name in ("blue", "green", "red", "cirrus")),
    ("pan", "optical", "pan(?:chromatic)?"),
    ("lwir12", "thermal", "lwir~12|tirs?~2|thermal~infrared~2"),
    ("lwir11", "thermal", "lwir~11|tirs?~1|thermal~infrared~1"),
    ("lwir_night", "thermal", "lwir~night|lst~night(?:time)?|night(?:time)?~lst"),
    ("lwir", "thermal", "lwir|lst(?:~day(?:time)?)?|thermal|(?:land~)?surface~temperature"),
    *((name, "radar", name) for name in ("vv", "vh", "hh", "hv")),
    ("scl", "quality", "scl|scene~classification(?:~map)?"),
    ("qa_pixel", "quality", "qa~pixel"),
    ("qa_radsat", "quality", "qa~radsat"),
    ("pixel_qa", "quality", "pixel~qa"),
    ("fmask", "quality", "(?:oa~|c)?fmask"),
    ("qa60", "quality", "qa~60"),
    ("reliability", "quality", "(?:pixel~)?reliability|summary~qa"),
    ("clear_mask", "quality", "clear~(?:sky~)?mask|^clear$"),
    ("cloud_mask", "quality", "clm|clouds?~mask|^clouds$"),
    *((name, "index", name + "(?:300|3g)?" * (name == "ndvi")) for name in _INDICES.split()),
    ("elevation", "elevation", r"elevation|elev|dem|dsm|dtm|nasadem|srtm(?:gl\d)?"),
    ("precipitation", "variable", "precip(?:itation)?|rainfall"),
    ("population", "population", "(?:population|pop)(?:~dens(?:ity)?)?|worldpop|ppp|pph"),
    (
        "class",
        "class",
        r"class(?:es|ification|ified)?|land~(?:cover|use)|lulc|(?:nlcd|worldcover|corine|clc(?:plus)?|cdls?)(?:\d{4})?|"
        "mapbiomas|bra[sz]il~coverage|lccs|dynamic~world|lc~type1",
    ),
)
KINDS: dict[str, Kind] = {name: kind for name, kind, _ in _WORDS}

_NUMBERED = (
    r"(?:(?P<level>sr|st|toa|sur~refl|nadir~reflectance|oli|tirs|etm|tm)~)?"
    r"(?P<word>b|band~)(?P<number>0?8a|\d\d?)(?:_vcid_1)?"
)
_PATTERN = re.compile(
    r"(?<![^\W_])(?:{})(?![^\W_])".format(
        "|".join([_NUMBERED, *(f"(?P<is_{name}>{words})" for name, _, words in _WORDS)]).replace("~", "[ _.-]?")
    ),
    re.IGNORECASE,
)

# Beside a band's name these words leave its meaning alone, as "stddev" or "anomaly" would not.
_HARMLESS = re.compile(
    r"(?<![^\W_])(?:median|mean|p50|mosaic|composite|band|sr|toa|boa|nbart?|refl(?:ectance)?|surface|db|linear|power|"
    r"(?:sigma|gamma)0|intensity|amplitude|iw|central|wavelength|[\d.]+ ?(?:nm|k?m|nanometers)|\d+_days|day|"
    r"pre|post|before|after|fire|flood|event|s[12]|l[45789])(?![^\W_])|[\W_]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Token:
    """A band as some text names it."""

    name: str
    """A common name, or for a numbered band its plain label: B4 for `SR_B04`."""
    kind: Kind
    label: str
    rest: str = ""
    """The text around it."""
    level: str | None = None
    """`sr` or `st`, the marks of Landsat Collection 2 Level-2; `scaled` for the `sr_band4` of older products."""

    @property
    def is_plain(self) -> bool:
        return not _HARMLESS.sub("", self.rest)


@lru_cache(maxsize=1024)
def find_token(text: str) -> Token | None:
    """The last band named in `text`: "red_river_ndvi" is NDVI. "B4_red" is red, whatever the sensor."""
    matches = list(_PATTERN.finditer(text))
    if not matches:
        return None
    match = matches[-1]
    start, end = match.span()
    if len(matches) > 1 and not _HARMLESS.sub("", text[matches[-2].end() : start]):
        other = matches[-2]
        if bool(other["number"]) != bool(match["number"]):
            start = other.start()
            # "DEM_B1" and "NDVI_band1" only count the file's bands.
            match = other if match["number"] else match
    rest = f"{text[:start].rstrip(' _.-')}_{text[end:].lstrip(' _.-')}".strip("_")
    if not match["number"]:
        name = (match.lastgroup or "").removeprefix("is_")
        return Token(name, KINDS[name], match[0], rest)
    level = (match["level"] or "").lower() or None
    if level and level.startswith("nadir"):
        level = "sur_refl"  # Both are MODIS's.
    if level in ("sr", "toa") and len(match["word"]) > 1:
        level = "scaled"
    return Token(f"B{match['number'].upper().lstrip('0')}", "numbered", match[0], rest, level)


def token_called(name: str, label: str | None = None) -> Token:
    """A band that a table names. One that is not a common band is a variable."""
    token = plain_token(name)
    if token and token.label == name:
        return Token(token.name, token.kind, label or name)
    return Token(name, "optical" if name.startswith("nm_") else "variable", label or name)


def plain_token(text: str | None) -> Token | None:
    """The band that `text` names, when it says nothing that would change its meaning."""
    token = find_token(text or "")
    return token if token and token.is_plain else None


def names_by_wavelength(wavelengths: list[float]) -> list[str]:
    """Each common name goes to the band nearest its centre, and the others are called by their wavelength."""
    names = [f"nm_{round(nm)}" for nm in wavelengths]
    for name, (centre, low, high) in OPTICAL.items():
        if near := [(abs(nm - centre), place) for place, nm in enumerate(wavelengths) if low <= nm < high]:
            names[min(near)[1]] = name
    return names
