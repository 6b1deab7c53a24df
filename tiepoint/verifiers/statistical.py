"""Is there enough data, and does the result stand when its thresholds move?"""

import numpy as np

from tiepoint.contracts import geodesy
from tiepoint.contracts.audit import Evidence, audit
from tiepoint.contracts.indices import band_for, find_index
from tiepoint.contracts.measured_error import most_borderline, range_with_error
from tiepoint.contracts.verdicts import Details, caveat, doubt, fatal, graded, ok, unchecked
from tiepoint.contracts.words import amount, listed, percent, when
from tiepoint.state import REFLECTANCE, Finding, Layer

_UNSTABLE = 0.55
_FEW_PIXELS = 10


def _measured_raster(seen: Evidence) -> Layer | None:
    """The raster that this step reduced to a value with an observed share."""
    first = seen.table[seen.layer.parents[0]] if seen.layer.parents else None
    return first if first and first.kind == "raster" and seen.result and seen.result.observed is not None else None


@audit("statistical.no_valid_pixels", remedy="Try another scene or sensor, or refuse.")
def no_valid_pixels(seen: Evidence) -> Finding | None:
    """Something was observed.

    Nothing seen is not the same as nothing there: an empty scene must not be reported as 0 ha.
    """
    if _measured_raster(seen) and seen.result and not seen.result.observed and seen.indispensable:
        nowhere = seen.result.facts.get("excluded", 0) > 0.999
        return fatal(
            "None of the area is of the kind asked about."
            if nowhere
            else "There are no valid pixels in the area asked about."
        )
    if seen.tool == "series" and seen.result and seen.result.value is None and seen.indispensable:
        return fatal("There are no valid pixels in the area on any date.")
    if seen.layer.kind != "raster":
        return None
    summary = seen.summaries[seen.layer.id]
    share = percent(summary.valid / max(1, summary.pixels))
    if summary.valid:
        return ok("There are valid pixels.", measured=share)
    if not seen.indispensable:
        return unchecked(f"Nothing is observed in {seen.layer.title}; the other scenes stand in.")
    why = {
        "mask_clouds": "all of it is under cloud, shadow or snow",
        "clip": "the area asked about is all cloud or no data",
    }.get(seen.tool or "", "the dates have no clear ground in common" if seen.pair else "it is all no data")
    return fatal(f"There are no valid pixels in {seen.layer.title}: {why}.", measured=share)


@audit("statistical.little_observed", remedy="Look for a clearer scene or for radar; else lead the answer with it.")
def little_observed(seen: Evidence) -> Finding | None:
    """How much of the area the value describes.

    What lay under the clouds is unknown, and an area measured on a tenth of the ground is not the area.
    """
    if not seen.is_answer or not seen.result or seen.result.observed is None:
        return None
    share = seen.result.observed
    *_, source = seen.trunk()
    summary, of_swath = seen.summaries.get(source.id), ""
    if summary and not seen.layer.region and len(seen.layer.provenance.scenes) == 1:
        swath = summary.valid / max(1, summary.pixels)
        of_swath = f" ({percent(share / swath)} of the swath)" if 1.05 * share < swath < 0.95 else ""
    rest = "cloud, shadow or beyond the imagery" if seen.layer.clouds else "beyond the imagery or no data"
    text = f"Only {percent(share)} of the area was observed{of_swath}, the rest being {rest}."
    if (
        share < 0.1
        and not isinstance(seen.result.value, bool)
        and not seen.result.cause
        and any(layer.quantity == "area" for layer in seen.trunk())
    ):
        return doubt(text, measured=percent(share))
    # A "no" holds only where the ground was seen.
    if share < (0.95 if seen.result.value is False else 0.5):
        return caveat(text, 0.8, measured=percent(share), leads=True, replan="wanted")
    return ok("Most of the area was observed.", measured=percent(share))


@audit("statistical.undefined_index", remedy="A caveat; doubt the value if over a tenth is left out.")
def undefined_index(seen: Evidence) -> Finding | None:
    """An index that is measured has a value nearly wherever its scene does.

    Over dark water, corrected reflectance can be zero or less. A ratio means nothing there, and is left out.
    """
    scene = seen.input("scene")
    if seen.tool != "index" or not scene or not any(one.kind == "value" for one in seen.successors()):
        return None
    observed = np.isfinite(seen.sample(scene)).all(axis=0)
    lost = float(np.isnan(seen.sample()[0][observed]).mean()) if observed.any() else 0.0
    if lost > 0.02:
        text = f"{percent(lost)} of the scene is too dark to have {seen.layer.title}, as water can be, and is left out."
        index = find_index(seen.layer.title)
        if index and not index.formula.is_normalised_difference and lost > 0.1:
            # A plain ratio of black ground has no value by any reckoning, where water has a true NDVI.
            held = seen.bands(scene)
            bands = {name: held[band_for(name, scene.band_names) or name] for name in index.bands}
            with np.errstate(all="ignore"):
                could_have = np.isfinite(index.formula(bands)) & np.isnan(seen.sample()[0])
            if could_have[observed].mean() <= 0.02:
                return caveat(text, 0.85, measured=percent(lost), leads=True)
        if lost > 0.1:
            return doubt(f"{text} Ask about the land alone.", 0.4, replan="futile", measured=percent(lost))
        return caveat(text, 0.85, measured=percent(lost))
    return ok("The index has a value where the scene does.")


@audit("statistical.few_pixels", remedy="Doubt the value.")
def few_pixels(seen: Evidence) -> Finding | None:
    """A value rests on more than a handful of the area's pixels.

    The few pixels that slip through a cloud mask are the likeliest to be cloud.
    """
    raster = _measured_raster(seen)
    if not raster or not seen.result or not seen.result.observed or not seen.indispensable:
        return None
    count = int(seen.result.facts.get("pixels", seen.summaries[raster.id].valid))
    if count < _FEW_PIXELS and seen.result.observed < 0.5:
        return doubt(
            f"The value rests on only {count} valid pixels.", measured=str(count), expected=f"{_FEW_PIXELS} or more"
        )
    return ok("There are enough valid pixels.", measured=f"{count:,}")


@audit("statistical.one_mode", remedy="Use the physical fallback; with none, doubt the value.")
def one_mode(seen: Evidence) -> Finding | None:
    """An automatic threshold lies in a valley between two modes.

    Otsu's method splits any histogram, and calls half of a dry scene water.
    """
    if not seen.result or "two_modes" not in seen.result.facts:
        return None
    depth: Details = {"measured": f"valley depth {seen.result.facts['separation']:.2f}", "expected": "0.3 or more"}
    if seen.result.facts["two_modes"]:
        return ok("The histogram has two modes.", **depth)
    if seen.params.get("fallback") is not None:
        return ok("The histogram has one mode, so the fixed threshold was used.", **depth)
    return doubt("The histogram has one mode, so the automatic threshold splits noise.", 0.1, **depth)


@audit("statistical.unstable", remedy="Try another method or sensor; else doubt the value.")
def unstable(seen: Evidence) -> Finding | None:
    """The area of a burn, flood or water body moves by under 55% as its thresholds move within reason.

    If it moves more, the thing has no clear edge in this image, and the threshold is deciding the answer. With a
    measured error the limit is a little lower, so that no verified range is wider than its value.
    """
    if seen.layer.quantity != "mask" or not seen.layer.means:
        return None
    pixels = {float(grade): count for grade, count in seen.summaries[seen.layer.id].classes.items()}
    best, borderline = pixels.get(1, 0) + pixels.get(0.75, 0), pixels.get(0.25, 0) + pixels.get(0.75, 0)
    # A few dozen borderline pixels do not make "none" or "hardly any" doubtful.
    spread = borderline / max(best, 100, 0.002 * sum(pixels.values()))
    limit = most_borderline(seen.layer.area_error) if seen.layer.area_error else _UNSTABLE
    details: Details = {"measured": f"moves by {spread:.0%}", "expected": f"under {limit:.0%}"}
    if spread > limit:
        moves = f"by {spread:.0%}" if spread < 2 else "many times over"
        text = f"The {seen.layer.means} has no clear edge, and a small change of threshold moves its area {moves}."
        if not seen.indispensable:
            return caveat(f"{text[:-1]} on {when(seen.layer)}.", 0.8, **details)
        return doubt(text, round(0.45 * limit / spread, 2), **details)
    return graded(f"A small change of threshold moves the area by {spread:.0%}.", spread / limit, **details)


@audit("statistical.unstable_part", remedy="Doubt the value.")
def unstable_part(seen: Evidence) -> Finding | None:
    """The part of a flood that was asked about is as stable in its thresholds as the whole must be.

    A flood can be clear as a whole, and all of its doubt lie on the one cover that the question names.
    """
    raster, result = _measured_raster(seen), seen.result
    if not raster or not result or "best_m2" not in result.facts or seen.input("zones") or not seen.indispensable:
        return None
    lineage = list(seen.lineage())
    if not any(one.means == "flood" for one in lineage) or not any(one.quantity == "class" for one in lineage):
        return None
    best, strict, loose = (result.facts[f"{reading}_m2"] for reading in ("best", "strict", "loose"))
    spread = (loose - strict) / max(best, 100 * (geodesy.pixel_size(raster.raster_grid) or 1) ** 2)
    details: Details = {"measured": f"moves by {spread:.0%}", "expected": f"under {_UNSTABLE:.0%}"}
    if spread > _UNSTABLE:
        return doubt(f"On this cover, a small change of threshold moves the flooded area by {spread:.0%}.", **details)
    return ok("The part asked about is stable in its thresholds.", **details)


@audit("statistical.wide_range", remedy="Doubt the value.")
def wide_range(seen: Evidence) -> Finding | None:
    """Inside an outline, the area of a burn, flood or water body is surer than its own size.

    A map can be clear as a whole, and the outline lie just where it is not. Such a range is too wide to use.
    """
    raster, result = _measured_raster(seen), seen.result
    if not raster or not raster.region or not result or "best_m2" not in result.facts or seen.input("zones"):
        return None
    if not seen.indispensable or not any(layer.means for layer in seen.lineage()):
        return None
    best, strict, loose, whole = (result.facts[f"{name}_m2"] for name in ("best", "strict", "loose", "whole"))
    if raster.area_error:
        strict, loose = range_with_error(strict, best, loose, raster.area_error)
        loose = min(loose, result.facts["observed_m2"])
    spread = (loose - strict) / max(best, 100 * (geodesy.pixel_size(raster.raster_grid) or 1) ** 2, 0.02 * whole)
    details: Details = {"measured": f"moves by {spread:.0%}", "expected": "under 100%"}
    if spread > 1:
        text = "The map is unsure just here: a small change of threshold moves the area by more than its size."
        return doubt(text, round(0.45 / spread, 2), **details)
    return graded(f"Here, a small change of threshold moves the area by {spread:.0%}.", spread, **details)


@audit("statistical.outliers", remedy="Doubt a mean that a few values move; a caveat on an extreme.")
def outliers(seen: Evidence) -> Finding | None:
    """A few extreme pixels do not decide a mean.

    A ratio explodes where its denominator nears zero, and one such pixel outweighs a field.
    """
    raster, result = _measured_raster(seen), seen.result
    if not raster or not result or "mean" not in result.facts or raster.quantity == "count" or not seen.indispensable:
        return None
    values = seen.sample(raster)[np.isfinite(seen.sample(raster))]
    if values.size < 100 or seen.input("within") or seen.input("zones") or raster.quantity == "power":
        return None
    low, high = np.percentile(values, [0.5, 99.5])
    reach = 3 * (high - low) + 2 * raster.tolerance
    statistic, facts = seen.params.get("statistic", "mean"), result.facts
    wild = {"max": facts["max"] > high + reach, "min": facts["min"] < low - reach}
    if statistic in wild and wild[statistic] and raster.quantity != "elevation":
        text = f"The {statistic} is far from the rest: 99% of the pixels lie between {low:.3g} and {high:.3g}."
        return caveat(text, 0.8, leads=True)
    tame = float(values[(values >= low - reach) & (values <= high + reach)].mean())
    pull = abs(facts["mean"] - tame)
    if (
        statistic in ("mean", "std")
        and any(wild.values())
        and pull > max(raster.tolerance, 0.1 * (high - low), 0.02 * abs(tame))
    ):
        text = f"A few extreme pixels move the mean from {amount(tame, raster.unit)}; the median is safer."
        return doubt(text, measured=f"{facts['min']:.3g} to {facts['max']:.3g}")
    return ok("No outliers decide the value.")


@audit("statistical.scene_wide_shift", remedy="Doubt the value if it is haze; otherwise a caveat.")
def scene_wide_shift(seen: Evidence) -> Finding | None:
    """A change in an index is local, and not something that happened to the whole scene.

    Haze and the turn of the seasons move every pixel, and a threshold then picks out their tail and not an event.
    """
    if not seen.pair or not seen.layer.is_change or seen.layer.kind != "raster" or seen.pair[0].quantity != "index":
        return None
    change = seen.sample(seen.pair[1]) - seen.sample(seen.pair[0]) - seen.params.get("baseline", 0)
    if np.isfinite(change).sum() < 100:
        return None
    low, middle, high = np.nanpercentile(change, [15, 50, 85])
    details: Details = {"measured": f"median change {middle:+.3f}", "expected": "near zero"}
    limit = 2 * np.hypot(seen.pair[0].tolerance, seen.pair[1].tolerance)
    if abs(middle) < max(0.08, limit) or low * high <= 0 or min(abs(low), abs(high)) < limit / 2:
        return ok("The change is local.", **details)
    scenes = [seen.input("scene", side) for side in seen.pair]
    if scenes[0] and scenes[1] and scenes[0].quantity in REFLECTANCE:
        before, after = seen.bands(scenes[0]), seen.bands(scenes[1])
        if {"blue", "red"} <= before.keys() & after.keys():
            blue, red = (float(np.nanmedian(after[band] - before[band])) for band in ("blue", "red"))
            # Air scatters blue most; drying ground brightens most in red.
            if abs(blue) > 0.03 and abs(blue) > abs(red) and blue * red > 0:
                return doubt("One date is hazier than the other all over, which passes for change.", **details)
    text = (
        f"{seen.pair[1].title} moved by {middle:+.2f} across the whole scene, as with a season, and not in one place."
    )
    return caveat(text, 0.8, leads=True, **details)


@audit("statistical.unequal_views", remedy="Doubt the verdict.")
def unequal_views(seen: Evidence) -> Finding | None:
    """One area is not called larger than another just because more of it was seen.

    A district that is mostly off the image has little water on the image.
    """
    facts = seen.result.facts if seen.result else {}
    if facts.get("least_seen", 1) < 0.9 * facts.get("most_seen", 1):
        shares_seen = f"{percent(facts['least_seen'])} and {percent(facts['most_seen'])}"
        return doubt(f"The two values are of {shares_seen} of the ground, so part of their difference is unseen.")
    measured = seen.table[seen.layer.parents[0]] if seen.tool in ("compare", "leader") else None
    if not measured or measured.quantity != "area" or not seen.result or seen.result.value is None:
        return None
    rows = sorted((row for row in seen.result.rows if row.value is not None), key=lambda row: -(row.value or 0))
    shares = [getattr(row, "observed", 1) or 1 for row in rows]
    for row, share in zip(rows[1:], shares[1:], strict=True):
        if share < 0.95 * shares[0] and (row.value or 0) / share > (rows[0].value or 0):
            return doubt(
                f"Only {percent(share)} of {row.label} was observed, and the rest could put it above {rows[0].label}."
            )
    return ok("What was not observed is unlikely to change the order.")


@audit("statistical.series", remedy="A caveat.")
def series(seen: Evidence) -> Finding | None:
    """A series is from one kind of sensor, and a trend in it is not just a season or a run of like dates.

    A change of sensor is a step in the series, and neighbouring dates are not independent evidence.
    """
    facts = seen.result.facts if seen.result else {}
    if seen.is_series:
        sensors = {seen.table[parent].sensor for parent in seen.layer.parents} - {None}
        if len(sensors) > 1:
            return caveat(f"The series mixes {listed(sorted(map(str, sensors)))}, whose bands differ a little.")
        return ok("The series is from one sensor.")
    if "autocorrelation" not in facts:
        return None
    if facts["years"] <= 1.5:
        also = (
            " Neighbouring dates are alike, so its significance is overstated."
            if facts["autocorrelation"] > 0.5
            else ""
        )
        return caveat(f"The series is too short to tell a trend from the seasons.{also}", 0.8, leads=True)
    return ok("Only like months of different years were compared.")


@audit("statistical.unsettled_parcels", remedy="A caveat.")
def unsettled_parcels(seen: Evidence) -> Finding | None:
    """Every parcel was observed and has a value.

    One under cloud, or with a blank value, adds nothing to the total and is not safe.
    """
    facts = seen.result.facts if seen.result else {}
    if "without_value" not in facts:
        return None
    gaps = [
        f"{facts[key]:,.0f} {what}"
        for key, what in (("unobserved", "could not be observed"), ("without_value", "at risk have no value"))
        if facts[key]
    ]
    if gaps:
        return caveat(f"Of the parcels, {listed(gaps)}, so the total may be higher.", 0.8, leads=True)
    return ok("Every parcel was observed and has a value.")
