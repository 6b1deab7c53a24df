"""That the ground was clear: how a quality band is coded, and whether one was left unread."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from tiepoint.contracts import units
from tiepoint.contracts.audit import Evidence, audit, params_of, tool_of
from tiepoint.contracts.call import Pixels
from tiepoint.contracts.indices import by_common_name
from tiepoint.contracts.premises import Alternative, Guess, is_given, premise
from tiepoint.contracts.quality import CODINGS
from tiepoint.contracts.verdicts import fatal, ok
from tiepoint.contracts.words import percent
from tiepoint.state import REFLECTANCE, Finding, Layer, Repair, Replace, Scene, SetParams
from tiepoint.verifiers.calibration import Calibration
from tiepoint.verifiers.peeking import peek
from tiepoint.verifiers.scales import GREENNESS

_OWN_CODING = {"cloud_mask": "cloud", "clear_mask": "clear"}
_OPPOSITE = {"cloud": "clear", "clear": "cloud"}
_LIKE_A_QUALITY_BAND = re.compile(
    r"(?:^|_)(?:b?qa|qc|qf|q?flags?|quality|clouds?|cld\w*|cs|scl|udm|valid|state|haze)(?:\d|_|$)"
)
_OF_NO_CLOUD = re.compile(r"^qa[12]0$|aerosol|radsat|^st_")
_MARKS_CLOUD = re.compile(r"VI_Quality|BQA|CLOUD_QA|MSK_CL[A-Z]+|CLD_\d\dm")
_MOST_WHITE = 0.03
_FREEZING_K, _COLDER_K = 273, 25
_FLAGS_AND_CONFIDENCE = ((3, 8), (4, 10), (5, 12), (2, 14))
"""The bits of cloud, shadow, snow and cirrus in Landsat's QA_PIXEL, which are set where the confidence is high."""
_MOST_AVERAGED = 0.05
_DIVISOR = 10_000
_VEILED = 0.01
_MOST_SCENES, _MOST_CODES, _LEAST_FLAGGED = 8, 64, 0.01
_MOST_UNFLAGGED_CLOUD = 0.01


def _masked(seen: Evidence) -> dict[str, tuple[Layer, Layer]]:
    """For each layer behind a mask of clear sky: the scene that the mask is used on, and the mask on its grid."""
    found: dict[str, tuple[Layer, Layer]] = {}
    for layer in seen.table.values():
        scene, mask = seen.input("scene", layer), seen.input("clear", layer)
        if tool_of(layer) == "mask_clouds" and scene and mask and {scene.id, mask.id} <= seen.summaries.keys():
            found |= {one.id: (scene, mask) for one in seen.trunk(mask)}
    return found


def _fitting_codings(seen: Evidence, quality: Layer) -> list[str]:
    """Those that its numbers allow, the likeliest first. None if its name leaves no doubt."""
    codes = seen.sample(quality)[np.isfinite(seen.sample(quality))]
    if not codes.size:
        return []
    if quality.band_names[0] == "cloud_mask":
        return ["percent"] if 10 < codes.max() <= 100 and (np.diff(np.unique(codes)) == 1).sum() > 10 else []
    if quality.band_names[0] == "reliability":
        is_viirs = codes.max() > 4 or any(name.startswith(("VNP", "VJ1")) for name in quality.provenance.scenes)
        return ["viirs"] if is_viirs else []
    if quality.band_names[0] != "fmask" or codes.max() > 5 or (quality.sensor or "").startswith("hls"):
        return []
    if codes.max() == 5:
        return ["dea"]
    # Its 0 is clear land in one coding, and no data in the other.
    names = quality.provenance.scenes
    colours = (one for one in seen.table.values() if one.provenance.scenes == names and tool_of(one) == "calibrate")
    summary = next((seen.summaries[one.id] for one in colours if one.id in seen.summaries), None)
    blank = 1 - summary.valid / summary.pixels if summary else 0
    return ["fmask"] if (codes == 0).mean() > blank + 0.02 else ["dea", "fmask"]


@audit("physical.quality_coding", remedy="Read it in the coding that its numbers fit.")
def quality_coding(seen: Evidence) -> Finding | None:
    """A quality band's numbers are those of the coding that it is read in.

    Fmask comes as bits and as two sets of classes, and one's clear water is another's shadow.
    """
    quality = seen.input("quality")
    if seen.tool != "clear_by_quality" or not quality or "coding" in seen.params:
        return None
    if not (fitting := _fitting_codings(seen, quality)):
        return ok("The quality band's numbers fit its coding.")
    text = f"The quality band of {quality.title} was read by its numbers: {CODINGS[fitting[0]].text}."
    repair = Repair(text=text, edits=(SetParams(layer=seen.layer.id, params={"coding": fitting[0]}),), settles=True)
    return fatal(f"The quality band of {quality.title} is not coded as its name suggests.", repair=repair)


@audit("physical.divided_codes", look="rehearsal", remedy="Multiply them back.")
def divided_codes(seen: Evidence) -> Finding | None:
    """A quality band's codes were not divided by 10,000 along with the reflectance beside them.

    Scripts for Earth Engine divide the whole image, and every code then rounds down to another.
    """
    quality = seen.input("quality")
    if seen.tool != "clear_by_quality" or not quality or "times" in seen.params or quality.band_names[0] in _OWN_CODING:
        return None
    codes = np.unique(seen.sample(quality)[np.isfinite(seen.sample(quality))]).astype(float)
    whole = codes * _DIVISOR
    if (codes == np.floor(codes)).all() or whole.max() >= 2**16 or np.abs(whole - whole.round()).max() > 0.01:
        return None
    text = f"The quality band of {quality.title} had been divided by {_DIVISOR:,}, and was multiplied back."
    repair = Repair(text=text, edits=(SetParams(layer=seen.layer.id, params={"times": _DIVISOR}),))
    return fatal(f"The quality band of {quality.title} holds fractions.", repair=repair)


@audit("physical.empty_quality_band", remedy="Find the clouds from the pixels instead.")
def empty_quality_band(seen: Evidence) -> Finding | None:
    """A quality band that marks nothing does not lie over plain cloud.

    Earth Engine's QA60 is all zeros for two years of Sentinel-2.
    """
    scene, clear = seen.input("scene"), seen.input("clear")
    if seen.tool != "mask_clouds" or not scene or not clear or scene.quantity not in REFLECTANCE:
        return None
    *_, quality = seen.trunk(clear)
    bands = seen.bands(scene)
    if quality.quantity != "quality" or not {"blue", "red", "nir"} <= bands.keys() or quality.id not in seen.summaries:
        return None
    codes = seen.summaries[quality.id].bands[0]
    # A mask of two numbers marks something, even where neither is 0.
    is_varied = quality.band_names[0] in _OWN_CODING and codes.low != codes.high
    if codes.valid and (is_varied or (seen.sample(clear) < 0.5).any()):
        return ok("The quality band marks some pixels.")
    blue = bands["blue"]
    is_cloud = (blue > 0.25) & (blue > 0.8 * bands["red"]) & (bands["nir"] > 0.25)
    if swir := next((name for name in ("swir16", "swir22") if name in bands), None):
        is_cloud &= bands[swir] > 0.3 * blue
    share = is_cloud.sum() / max(1, np.isfinite(blue).sum())
    if codes.valid and share <= _MOST_UNFLAGGED_CLOUD:
        return ok("The quality band marks nothing, and no cloud is to be seen.")
    text = f"The quality band of {quality.title} marks nothing, so clouds were found from the pixels."
    repair = Repair(text=text, edits=(Replace(layer=clear.id, tool="screen_clouds", inputs={"scene": scene.id}),))
    return fatal(f"The quality band of {quality.title} marks nothing, and {percent(share)} is cloud.", repair=repair)


def _looks(seen: Evidence, scene: Layer) -> tuple[Pixels | None, Pixels | None]:
    """How green each pixel is, and how bright in visible light."""
    bands = seen.bands(scene)
    visible = next((bands[name] for name in ("blue", "green", "red") if name in bands), None)
    if {"red", "nir"} <= bands.keys():
        green: Pixels | None = (bands["nir"] - bands["red"]) / (bands["nir"] + bands["red"])
    else:
        green = next((bands[name] for name in ("ndvi", "evi", "savi") if name in bands), None)
    return green, visible if scene.quantity in REFLECTANCE else None


def _is_inverted(seen: Evidence) -> bool | None:
    """Cloud is bright, and never green. None where the pixels do not tell."""
    if not (masked := seen.once(_masked).get(seen.layer.id)):
        return None
    grades = seen.sample(masked[1])[0]

    def medians(pixels: Pixels | None) -> list[float]:
        """Under the mask and beside it. NaN, which fails every test, where there is too little."""
        if pixels is None or pixels.shape != grades.shape:
            return [np.nan, np.nan]
        sides = (pixels[side & np.isfinite(pixels)] for side in (grades < 0.5, grades > 0.5))
        return [float(np.median(side)) if side.size > 0.002 * pixels.size else np.nan for side in sides]

    (green_under, green_beside), (bright_under, bright_beside) = map(medians, _looks(seen, masked[0]))
    if (grades > 0.5).mean() <= 0.002:
        return True if green_under > 0.5 or bright_under < 0.15 else None
    if green_under > 0.3 and green_under > green_beside + 0.15 and not bright_under > bright_beside:
        return True
    bands = seen.bands(masked[0])
    # Over any clear ground blue is about half of red, and a veil of cloud raises both alike.
    haze = np.asarray(bands["blue"] - bands["red"] / 2, np.float32) if {"blue", "red"} <= bands.keys() else None
    hazy_under, hazy_beside = medians(haze)
    if masked[0].quantity in REFLECTANCE and hazy_beside > hazy_under + _VEILED and bright_beside > 1.4 * bright_under:
        return True
    is_white = bright_beside > 0.25 or (abs(green_beside) < 0.1 and bright_beside > 3 * bright_under)
    if is_white and bright_beside > 1.5 * bright_under:
        return True
    return False if green_beside > green_under + 0.05 or bright_under > 1.2 * bright_beside else None


@premise("quality")
def coding(seen: Evidence) -> Guess | None:
    quality = seen.input("quality")
    if seen.tool != "clear_by_quality" or not quality:
        return None
    band = quality.band_names[0]
    name = params_of(seen.layer).get("coding") or _OWN_CODING.get(band)
    if name is None:
        return Guess(f"cloud is marked by the product's {band} band", "stated")
    says = f"of the {band.replace('_', ' ')}, {CODINGS[name].text}"
    if is_given("coding", seen.layer, seen.given):
        return Guess(f"{says}, as you said", "stated")
    held = np.unique(seen.sample(quality)[np.isfinite(seen.sample(quality))])
    if name in _OPPOSITE and len(held) > 1 and held[0] > 0:
        return Guess(f"{says}, though it holds several numbers and no 0. Recode it to 0 and 1", "open")
    rivals = [other for other in _fitting_codings(seen, quality) if other != name]
    is_inverted = _is_inverted(seen) if name in _OPPOSITE else False
    if is_inverted is None:
        return Guess(f"{says}, going by its name", "conventional")
    rivals += [_OPPOSITE[name]] if is_inverted else []
    others = tuple(Alternative(CODINGS[other].text, other) for other in rivals)
    return Guess(says, "tested", others, "coding", name, kin=(band, name), is_local=True)


@premise("quality")
def averaged(seen: Evidence) -> Guess | None:
    """The mean or median of codes is another code, or none. Landsat's flags then contradict their own confidence."""
    quality = seen.input("quality")
    if seen.tool != "clear_by_quality" or not quality or quality.band_names[0] in _OWN_CODING:
        return None
    codes = seen.sample(quality)[np.isfinite(seen.sample(quality))]
    codes = np.rint(codes * times) if (times := seen.params.get("times")) else codes
    is_odd = codes != np.floor(codes)
    for flag, confidence in _FLAGS_AND_CONFIDENCE if quality.band_names[0] == "qa_pixel" else ():
        is_odd |= (codes.astype(int) >> flag & 1 == 1) & (codes.astype(int) >> confidence & 3 == 1)
    if not codes.size or (share := float(is_odd.mean())) <= _MOST_AVERAGED:
        return None
    says = f"{percent(share)} of the quality band holds no code of its product, as after averaging. Leave the band out"
    return Guess(says, "open")


def _cold_share(seen: Evidence) -> float:
    """Of the thermal scene that has most that is frozen, and far colder than the rest of it."""
    steps = (Calibration.at(seen, "temperature", layer=one) for one in seen.lineage() if one.id in seen.summaries)
    # MODIS and VIIRS give no temperature under cloud.
    raw = (
        step for step in steps if step and step.layer.clouds and not step.is_vouched and step.source.sensor != "modis"
    )
    shares = [0.0]
    for step in islice(raw, _MOST_SCENES if seen.layer.clouds == "unscreened" else 0):
        values, unit = next(iter(step.bands.values())), step.encoding.unit or "K"
        warm = units.convert(float(np.percentile(values, 90)), unit, "K") if values.size else 0
        shares.append(
            float((values < units.convert(min(_FREEZING_K, warm - _COLDER_K), "K", unit)).mean()) if warm else 0
        )
    return max(shares)


def _white_share(seen: Evidence) -> float:
    """Of the whitest scene that had too few bands to be screened. Soil and sand are brighter in the near infrared."""
    shares = [0.0]
    for layer in seen.lineage() if seen.layer.clouds == "unscreened" else ():
        if tool_of(layer) == "calibrate" and layer.quantity in REFLECTANCE and layer.id in seen.summaries:
            bands = seen.bands(layer)
            if bands.keys() & {"swir16", "swir22", "blue"} or not {"red", "nir"} <= bands.keys():
                continue
            shares.append(_white(bands))
    return max(shares)


def _white(bands: dict[str, Pixels]) -> float:
    is_white = (bands["red"] > 0.35) & (np.abs(bands["nir"] / bands["red"] - 1) < 0.15)
    return float(is_white.sum() / max(1, np.isfinite(bands["red"]).sum()))


@premise("quality")
def marks_nothing(seen: Evidence) -> Guess | None:
    """A product's own band is read without the colours that could find cloud, so it can only be doubted."""
    scene, clear = seen.input("scene"), seen.input("clear")
    if seen.tool != "mask_clouds" or not scene or not clear or scene.quantity not in REFLECTANCE:
        return None
    *_, quality = seen.trunk(clear)
    if quality.quantity != "quality" or not {scene.id, quality.id} <= seen.summaries.keys():
        return None
    bands, codes = seen.bands(scene), seen.summaries[quality.id].bands[0]
    if codes.low != codes.high or "blue" in bands or not {"red", "nir"} <= bands.keys():
        return None
    # A desert or a salt flat is white all over.
    if not _MOST_WHITE < (white := _white(bands)) < 0.9 or not (seen.sample(clear) > 0.5).any():
        return None
    says = f"the quality band holds one value everywhere, and {percent(white)} is as white as cloud. Try without it"
    return Guess(says, "open")


def _bands_that_mark_cloud(seen: Evidence) -> Iterator[str]:
    """Whatever it is called: an unknown band of codes or chances, some of which lie over what looks like cloud."""
    steps = (Calibration.at(seen, *REFLECTANCE, "index", layer=one) for one in seen.lineage() if one.clouds)
    used = {one.data.name for one in seen.table.values() if isinstance(one.data, Scene)}
    others = [scene for scene in seen.inventory.scenes if any(asset.is_unknown for asset in scene.assets)]
    for step in islice(filter(None, steps), _MOST_SCENES if others else 0):
        read = step.source.data
        if not isinstance(read, Scene):
            continue
        # Water and towns are no greener than cloud, so beside an index only the scene's own bands are suspected.
        beside = (one for one in others if one.name not in used and step.encoding.quantity != "index")
        scenes = [*(one for one in others if one.name == read.name), *(one for one in beside if one.time == read.time)]
        unknown = [
            one for scene in scenes for one in scene.assets if one.is_unknown and one.grid == read.assets[0].grid
        ]
        unknown = [one for one in unknown if not _OF_NO_CLOUD.search(one.band.name)][:_MOST_SCENES]
        for asset in (one for one in unknown if one.band.name not in read.band_names):
            stored = peek(read.but(assets=(*read.assets, asset)), (*read.band_names, asset.band.name), across=4)
            if stored is not None and _lies_over_cloud(stored[:, np.isfinite(stored).all(axis=0)], step):
                yield asset.band.name


def _lies_over_cloud(stored: Pixels, step: Calibration) -> bool:
    """`stored` holds the step's bands, and then the unknown one."""
    flags = stored[-1]
    if flags.size and (len(np.unique(flags)) > _MOST_CODES or (flags % 1).any()):
        # A probability, as a fraction or in percent, is mostly near one end or the other.
        flags = flags / (100 if flags.max() > 1 else 1)
        if flags.min() < 0 or flags.max() > 1 or (np.abs(flags - 0.5) < 0.2).mean() > 0.2:
            return False
        flags = flags.round()
    codes, counts = np.unique(flags, return_counts=True)
    values = stored[:-1] * step.encoding.scale + step.encoding.offset
    bands = by_common_name(step.source.band_names, values)
    groups = [flags == code for code in codes[counts > _LEAST_FLAGGED * counts.sum()]]

    def levels(pixels: Pixels) -> Pixels:
        return np.array([np.median(pixels[group]) for group in groups])

    if len(groups) < 2:
        return False
    if step.encoding.quantity == "index":
        green = levels(values[0])
        return step.source.band_names[0] in GREENNESS and bool(((green > -0.1) & (green < green.max() - 0.15)).any())
    if not {"red", "nir"} <= bands.keys():
        return False
    visible = levels(bands.get("blue", bands["red"]))
    is_veiled = (visible > 1.4 * visible.min()) & (levels(bands["nir"]) > 0.15)
    if "blue" not in bands:
        return bool((is_veiled & (visible > 0.2)).any())
    haze = levels(bands["blue"] - bands["red"] / 2)
    return bool((is_veiled & (haze > haze[visible.argmin()] + _VEILED)).any())


@premise("sky")
def unscreened(seen: Evidence) -> Guess | None:
    if not seen.is_answer or seen.layer.clouds not in ("pixels", "unscreened"):
        return None
    read = {one.data.name for one in seen.lineage() if isinstance(one.data, Scene) and one.clouds}
    grids = {asset.grid for scene in seen.inventory.scenes if scene.name in read for asset in scene.assets}
    assets = (asset for scene in seen.inventory.scenes for asset in scene.assets if asset.grid in grids)
    unread = [one.band.name for one in assets if one.is_unknown and _LIKE_A_QUALITY_BAND.search(one.band.name)]
    unread = [name for name in unread if not _OF_NO_CLOUD.search(name)]
    if "screen_clouds" not in seen.given:
        unread = unread or list(islice(_bands_that_mark_cloud(seen), 1))
    if unread and "screen_clouds" not in seen.given:
        says = f"the band {unread[0]} may mark cloud, and its coding is unknown. Name it with --bands, or leave it out"
        return Guess(says, "open")
    passed_over = (note.text for note in seen.inventory.skipped if note.code == "skipped.auxiliary")
    marking = next(filter(None, map(_MARKS_CLOUD.search, passed_over)), None)
    if marking and seen.layer.clouds == "unscreened" and "screen_clouds" not in seen.given:
        says = f"cloud was not left out, since {marking[0]} is not read. Give a reliability band or a mask"
        return Guess(says, "open")
    if (white := _white_share(seen)) > _MOST_WHITE and "screen_clouds" not in seen.given:
        says = f"the {percent(white)} that is bright and white is ground and not cloud. A cloud mask would settle it"
        return Guess(says, "open")
    if (cold := _cold_share(seen)) > _MOST_WHITE and "screen_clouds" not in seen.given:
        says = (
            f"the {percent(cold)} that is frozen, and far colder than the rest, is ground. A cloud mask would settle it"
        )
        return Guess(says, "open")
    if seen.layer.clouds == "pixels":
        return Guess("the ground that is not bright and white, or in a cloud's shadow, is clear", "conventional")
    return Guess("any cloud was removed beforehand, since nothing can show it", "conventional")
