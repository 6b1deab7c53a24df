"""From layers and features to tables."""

from collections.abc import Mapping
from typing import Any

from tiepoint.queries.operations import KIND_WORDS, LAYERS, Kind, QueryError, operation
from tiepoint.queries.phrases import Phrase, grouped, said
from tiepoint.queries.reducers import reducer_called
from tiepoint.queries.signatures.common import BY, GROUND, LAYER, Given, Kinds
from tiepoint.queries.tree import items_of

_EVERY: dict[str | None, str] = {
    "day": "daily",
    "week": "weekly",
    "month": "monthly",
    "quarter": "quarterly",
    "season": "seasonal",
    "year": "yearly",
}


@operation("number", of="mask classes features", by=BY, within=GROUND, unit="word")
def area(of: Phrase, by: Given = None, within: Given = None, unit: Given = None) -> str:
    """Ground area, in hectares unless `unit` says otherwise. `by` gives a row for each feature, value of a column,
    class, "sector" of the compass or "date"; a list gives their combinations. `within` keeps to some ground. Of
    classes, or of features, there is a row for each. With the unit "pixels" it counts the layer's own pixels.
    Of polygons by or within other polygons it is exact, and needs no raster."""
    what = f"each class of {of}" if of.kind == "classes" else f"each of {of}" if of.kind == "features" else of.closed
    return f"area of {what}{grouped(by, within)}{said(', in {}', unit)}"


@operation("number", of="mask classes", by=BY, within=GROUND)
def share(of: Phrase, by: Given = None, within: Given = None) -> str:
    """The percentage that a mask covers of the observed ground: of `within` if it is given, and of each of `by`."""
    what = f"each class of {of}" if of.kind == "classes" else of.closed
    return f"share of {f'the observed part of {within.closed}' if within else 'the observed ground'} that is {what}" + (
        grouped(by, None)
    )


@operation("truth", of="mask", by=BY, within=GROUND)
def exists(of: Phrase, by: Given = None, within: Given = None) -> str:
    """Whether there is any of a mask. Ground that was not seen can leave it untold."""
    return f"there is any {of.closed}{grouped(by, within)}"


def _reduced(over: str) -> Any:
    def gives(kinds: Kinds, arguments: Mapping[str, Any]) -> Kind:
        kind = kinds["of"]
        reducers = [reducer_called(str(name)) for name in items_of(arguments["reducer"])]
        if kind == "classes":
            if [one.name for one in reducers] != ["mode"]:
                raise QueryError('Classes have only a "mode", the commonest. For their sizes, write area(CLASSES).')
            return "text" if over == "space" else "classes"
        for one in reducers:
            if ("truth" if kind in ("mask", "truth") else "number") not in one.takes:
                remedy = "Test it first, as in X > 0.5" if "truth" in one.takes else "Try any, all, count or mean"
                raise QueryError(f"{KIND_WORDS[kind].capitalize()} has no “{one.name}”. {remedy}.")
            if (one.only_in_time and over != "time") or (one.gives == "item" and over == "space"):
                raise QueryError(f'“{one.name}” is taken over time: write over_time(..., "{one.name}").')
        is_layer = over == "time" and kind in LAYERS
        if len(reducers) > 1 and (is_layer or any(one.gives in ("item", "truth") for one in reducers)):
            raise QueryError("Only reducers that give a number can share a table. Ask for the others as outputs.")
        if reducers[0].gives == "truth":
            return "mask" if is_layer else "truth"
        if reducers[0].gives == "item" and not is_layer:
            return "date" if over == "time" else "text"
        return "values" if is_layer else "number"

    return gives


def _reduction(reducer: Phrase, of: Phrase, over: str) -> str:
    first = reducer_called(reducer.items[0])
    if first.gives == "truth":
        items = {"time": "date", "rows": "row"}[over]
        return f"{of.closed} on {'at least one' if first.name == 'any' else 'every'} {items}"
    if first.gives == "item":
        return f"{'date' if over == 'time' else 'row'} of the {first.words} of {of.the}"
    if of.kind in ("mask", "truth"):
        items = "dates" if over == "time" else "rows"
        what = {"count": f"number of {items}", "mean": f"fraction of {items}"}.get(first.name, first.words)
        return f"{what} {'with' if of.kind == 'mask' else 'where'} {of.closed}"
    names = ", ".join(reducer_called(name).words for name in reducer.items)
    if over == "space":
        return f"{'commonest class' if of.kind == 'classes' else names} of {of.closed}"
    return f"{names} over {over} of {of.the}"


@operation(_reduced("space"), of="values classes", reducer="word list", by=BY, within=GROUND, unit="word")
def over_space(of: Phrase, reducer: Phrase, by: Given = None, within: Given = None, unit: Given = None) -> str:
    """A reducer of a layer's pixels, weighted by their area; a list of reducers gives a column for each. `by` and
    `within` are as for area. A "sum" is of counts or densities, such as people; "pixel_sum" adds up any pixels.
    Of one "min" or "max", the answer says where it lies."""
    return f"{_reduction(reducer, of, 'space')}{grouped(by, within)}{said(', in {}', unit)}"


@operation(_reduced("time"), of=f"{LAYER} number truth", reducer="word list", per="word")
def over_time(of: Phrase, reducer: Phrase, per: Given = None) -> str:
    """A reducer of the dates. Of a layer it gives a map; of a table, which is then measured on every date, a table.
    `per` is day, week (ISO), month, quarter, season, year, "month of year" or "hour of day" (UTC), and keeps a row or
    a map for each."""
    is_plain = of.kind == "number" and all(reducer_called(name).gives == "same" for name in reducer.items)
    if per in _EVERY and is_plain:
        names = ", ".join(reducer_called(name).words for name in reducer.items)
        if of.operation != "over_space" or not of.startswith("mean of "):
            return f"{_EVERY[per]} {names} of {of.the}"
        return f"{_EVERY[per]} {names} of {'mean ' * (names != 'mean')}{of.removeprefix('mean of ')}"
    words, each = _reduction(reducer, of, "time"), said(" per {}", per) + " (UTC)" * (per == "hour of day")
    return f"each pixel's {words}{each}" if of.kind == "values" else words + "," * bool(per) + each


@operation(_reduced("rows"), of="number truth", reducer="word list", by="word text number features")
def over_rows(of: Phrase, reducer: Phrase, by: Given = None) -> str:
    """A reducer of a table's rows, each counting the same. `by` keeps one key (zone, class, date), or groups by a
    column."""
    return _reduction(reducer, of, "rows") + grouped(by, None)


@operation("number", of="features mask number truth text", by="features text number word", within=GROUND)
def count(of: Phrase, by: Given = None, within: Given = None) -> str:
    """How many features, patches, objects or rows there are; of a yes or no, how many are yes."""
    what = f"rows where {of}" if of.kind == "truth" else f"rows of {of.the}" if of.kind in ("number", "text") else of
    return f"number of {what.removeprefix('the ')}{grouped(by, within)}"


@operation("number", of="features", within=GROUND, unit="word", by="features text number")
def length(of: Phrase, within: Given = None, unit: Given = None, by: Given = None) -> str:
    """The length of each line, or of its part `within` some ground, and their total; in metres unless `unit` says.
    `by` gives a row for each zone, or for each value of a column."""
    return f"length of {of}{grouped(by, within)}{said(', in {}', unit)}"


@operation("number", of=GROUND, unit="word")
def perimeter(of: Phrase, unit: Given = None) -> str:
    """The length of the outline of each feature, with its holes, or of each patch; and their total."""
    return f"perimeter of {of.closed}{said(', in {}', unit)}"


@operation("text", of=GROUND)
def centre(of: Phrase) -> str:
    """The latitude and longitude of the centroid of a mask or of some features, with a row for each feature."""
    return f"centre of {of.closed}"


def _of_one_sort(kinds: Kinds, _: object) -> Kind:
    if kinds["x"] != kinds["y"]:
        raise QueryError("Set a layer against a layer, or a table against a table.")
    return "number"


@operation(_of_one_sort, x="values number", y="values number", within=GROUND)
def correlate(x: Phrase, y: Phrase, within: Given = None) -> str:
    """Pearson's r between two layers' pixels, or two tables' rows."""
    return f"correlation between {x.the} and {y.the}{grouped(None, within)}"


@operation(_of_one_sort, y="values number", x="values number", within=GROUND)
def fit(y: Phrase, x: Phrase, within: Given = None) -> str:
    """The slope of the least-squares line of `y` on `x`, with its "intercept" and "r²" as rows to pick."""
    return f"slope of the line fitted to {y.the} against {x.the}{grouped(None, within)}"
