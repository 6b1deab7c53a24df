"""Choosing, ordering and arranging the rows and columns of keyed tables."""

from typing import Annotated

from pydantic import Field

from tiepoint.contracts import unit_algebra
from tiepoint.contracts.call import Call
from tiepoint.contracts.errors import Refusal
from tiepoint.contracts.tool import tool
from tiepoint.contracts.unit_algebra import Measured
from tiepoint.contracts.verdicts import TOO_CLOSE
from tiepoint.contracts.words import amount, listed
from tiepoint.state import NO, PERHAPS, PROBABLY, YES, Layer, Result
from tiepoint.tools.keyed.algebra import joined
from tiepoint.tools.keyed.cells import ALL, Cell, Keyed, as_result, derived
from tiepoint.tools.values import row_of

_WIDEST = {"low": min, "high": max, "least": min, "most": max}


def _like_the_table(call: Call) -> Layer:
    table = call.layers("table")[0]
    return derived(call, table.title, table.unit, table.is_change)


def _label(cell: Cell) -> str:
    return ", ".join(cell.keys)


def _listing(table: Keyed, value: str | None, note: str, cause: str | None = None) -> Result:
    """An answer that is some rows' names. Their unit is then theirs alone."""
    rows = tuple(row.model_copy(update={"unit": table.unit}) for row in table.shown())
    return table.result(value=value, unit=None, range=None, rows=rows, note=note.strip() or None, cause=cause)


@tool(gives=_like_the_table)
def keep_rows(table: Result, test: Result) -> Result:
    """The rows for which `test` is yes or may be. The value names those for which it is, by their best values."""
    given, cells = Keyed.of(table), []
    keys, pairs = joined(given, Keyed.of(test))
    if keys != given.keys:
        raise Refusal("query.type", f"A test by {listed(keys)} cannot choose among rows by {listed(given.keys)}.")
    for both, cell, verdict in pairs:
        if verdict.most and ALL not in cell.keys and both.about.get("used", True):
            is_close = verdict.value is not None and verdict.high
            grade = YES if verdict.least else PROBABLY if verdict.value else PERHAPS if is_close else NO
            cells.append(cell._replace(kept=min(grade, both.kept)))

    def named(*grades: float) -> str:
        return listed(_label(cell) for cell in cells if cell.kept in grades)

    notes = {"Borderline": named(PROBABLY, PERHAPS), "Too little was seen to tell of": named(NO)}
    note = f"That is {sum(cell.kept > 0.5 for cell in cells):,} of {len(given.rows):,}. "
    note += " ".join(f"{what}: {labels}." for what, labels in notes.items() if labels)
    kept = _listing(given.but(cells=cells), named(YES, PROBABLY) or "none", note)
    return kept if cells else kept.but(observed=table.observed)


@tool(gives=_like_the_table)
def rank_rows(table: Result, top: Annotated[int, Field(ge=1)] | None = None, lowest: bool = False) -> Result:
    """The rows in order of value, or the `top` so many. The value names the first, unless another may pass it."""
    given = Keyed.of(table)
    known = [cell for cell in given.rows if cell.is_used and cell.kept > 0.5]
    if not known:
        raise Refusal("statistical.no_valid_pixels", "There are no valid pixels in any of the things to be ranked.")
    known.sort(key=lambda cell: cell.value or 0, reverse=not lowest)
    ranked = [cell.noting(rank=place) for place, cell in enumerate(known, start=1)]
    unseen = [cell for cell in given.rows if cell.value is None]
    leaders, others = ranked[: top or 1], ranked[top or 1 :]
    last = leaders[-1]
    close = [cell for cell in others if (cell.low <= last.high if lowest else cell.high >= last.low)]
    hidden = [one for one in others if one not in close and (one.least < last.low if lowest else one.most > last.high)]
    end, first = "lowest" if lowest else "highest", amount(ranked[0].value or 0, given.unit)
    note = f"The {end} is {_label(ranked[0])} ({first}). "
    if not close and not leaders[1:]:  # The value names it already.
        note = f"At {first}, it is the {end} of {len(ranked):,}. "
    if close:
        note += f"Within the range of {_label(last)}: {listed(map(_label, close), most=5)}. "
    if hidden:
        note += f"What was not seen of {listed(map(_label, hidden), most=5)} could change the order. "
    if unseen:
        note += f"{len(unseen):,} could not be ranked, having nothing observed."
    is_open = bool(close) and len(leaders) == 1
    value = None if is_open else listed(map(_label, leaders))
    result = _listing(
        given.but(cells=leaders if top else [*ranked, *unseen]), value, note, TOO_CLOSE if is_open else None
    )
    return result.but(observed=table.observed, facts={"could_be_passed": len(hidden)})


@tool(gives=lambda call: derived(call, "comparison", None))
def which_is_greater(test: Result, labels: tuple[str, str], left: Result, right: Result) -> Result:
    """The first label where a comparison is yes, and the second where it is no; with a row for each side."""
    value = labels[not test.value] if isinstance(test.value, bool) else None
    sides = zip(labels, (left, right), strict=True)
    rows = tuple(row_of(label, side, unit=side.unit, observed=side.observed) for label, side in sides)
    return Result(value=value, observed=test.observed, rows=rows, note=test.note, cause=test.cause)


@tool(gives=_like_the_table)
def join_columns(table: list[Result], names: tuple[str, ...]) -> Result:
    """Tables side by side, joined on their keys. The first gives each row's value; single values get a row each."""
    tables = [Keyed.of(one) for one in table]
    headings = [
        f"{name} ({one.unit})" if one.unit != tables[0].unit and one.unit else name
        for name, one in zip(names, tables, strict=True)
    ]
    if not any(one.keys for one in tables):
        listing = Keyed(
            ("measure",), [one.cells[0]._replace(keys=(name,)) for name, one in zip(names, tables, strict=True)]
        )
        rows = (row.model_copy(update={"unit": one.unit}) for row, one in zip(listing.shown(), tables, strict=True))
        return tables[0].result(rows=tuple(rows), note=f"That is the {names[0]}.")
    widest = max(tables, key=lambda one: len(one.keys))
    columns: dict[tuple[str, ...], dict[str, object]] = {cell.keys: dict.fromkeys(headings) for cell in widest.cells}
    for heading, other in zip(headings, tables, strict=True):
        for both, _, cell in joined(widest, other)[1]:
            columns[both.keys][heading] = other.said(cell)
    return widest.but(cells=[cell.noting(columns=columns[cell.keys]) for cell in widest.cells]).result()


@tool(gives=_like_the_table)
def pick_row(table: Result, label: str | None = None, key: str | None = None, only_there: bool = False) -> Result:
    """The row with this label; or, where the table has other keys too, all the rows that have it as their `key`.

    With no label, it is the row for all together. With `only_there`, no other key may have the label too.
    """
    given, wanted = Keyed.of(table).with_zeros(key), ALL if label is None else label.casefold()
    labels = zip(given.keys, zip(*(cell.keys for cell in given.cells), strict=True), strict=False) if only_there else ()
    if others := [own for own, some in labels if own != key and wanted in map(str.casefold, set(some))]:
        raise Refusal("query.type", f"Say which `key` has that row: {listed([str(key), *others], 'or')}.")
    for place in (place for place, own in enumerate(given.keys) if key in (None, own)):
        if cells := [cell for cell in given.cells if cell.keys[place].casefold() == wanted]:
            rest = [cell._replace(keys=cell.keys[:place] + cell.keys[place + 1 :]) for cell in cells]
            return given.but(keys=given.keys[:place] + given.keys[place + 1 :], cells=rest).result()
    if row := next((row for row in table.rows if row.label.casefold() == wanted), None):
        if getattr(row, "unit", table.unit) != table.unit and not given.keys and table.unit == "%":
            raise Refusal("query.unsupported", f"The row {label} is no percentage, as its table is. Ask for that area.")
        cell = Cell.of((), as_result(row).but(observed=getattr(row, "observed", table.observed)))
        return Keyed((), [cell], unit=table.unit).result()
    raise Refusal(
        "query.type", f"The table has no row called {label}. It has {listed(row.label for row in table.rows)}."
    )


@tool(gives=_like_the_table)
def select_dates(table: Result, starts: tuple[float, ...]) -> Result:
    """The rows of the dates that start at these moments, in days since 1970."""
    given, wanted = Keyed.of(table), set(starts)
    return given.but(cells=[cell for cell in given.cells if cell.about.get("start") in wanted]).result()


@tool(gives=lambda call: call.layer("measured"))
def rows_as_table(measured: Result, key: str) -> Result:
    """What another tool gave, with its rows under a key and its value as their total."""
    rows = (Cell.exact((row.label,), row.value, **(row.model_extra or {})) for row in measured.rows)
    return Keyed((key,), [*rows, Cell.of((ALL,), measured)], unit=measured.unit).result(note=measured.note)


@tool(gives=_like_the_table, needs_rows=False)
def under_key(table: Result, key: str) -> Result:
    """The same table, with another name for its first key."""
    given = Keyed.of(table)
    return given.but(keys=(key, *given.keys[1:])).result()


@tool(gives=_like_the_table)
def to_members(table: Result, groups: Result) -> Result:
    """A table by some attribute, as a table by zone: each zone gets the row of its own group."""
    given, zones = Keyed.of(table), Keyed.of(groups)
    by_group: dict[str, list[Cell]] = {}
    for cell in given.cells:
        by_group.setdefault(cell.keys[0], []).append(cell)
    cells = [
        cell._replace(keys=(*zone.keys, *cell.keys[1:])).noting(feature=zone.about.get("feature"))
        for zone in zones.rows
        for cell in by_group.get(zone.about.get("text") or "", ())
    ]
    return given.but(keys=(*zones.keys, *given.keys[1:]), cells=cells).result()


@tool(gives=_like_the_table)
def to_zones(table: Result, zones: Result, of_nothing: float | None = None) -> Result:
    """A table by the place that features lie in, with a row for each of those `zones`, even one that holds none."""
    given = Keyed.of(table)
    by_name = {cell.keys: cell for cell in given.rows}
    cells = [
        by_name.get(zone.keys, Cell.exact(zone.keys, of_nothing)).noting(feature=zone.about.get("feature"))
        for zone in Keyed.of(zones).rows
    ]
    totals = [cell for cell in given.cells if ALL in cell.keys]
    return given.but(keys=("zone",), cells=[*cells, *totals]).result()


@tool(gives=lambda call: derived(call, f"{call.params['number']:g}", call.params["unit"]), needs_rows=False)
def written_value(like: Result, number: float, unit: str | None = None) -> Result:
    """A number as a table, which is to meet the table `like`."""
    return Keyed((), [Cell.exact((), number)], unit=unit).result()


@tool(gives=_like_the_table)
def choose_values(call: Call, table: list[Result], test: Result) -> Result:
    """For each row, the first table's value where `test` is yes and the second's where it is no."""
    verdicts, (yes, no) = Keyed.of(test), map(Keyed.of, table)
    keys, pairs = joined(verdicts, yes)
    own, other = call.layers("table")
    scaling = unit_algebra.scaling(Measured(other.unit, other.is_change), own.unit)
    others = {both.keys: cell.scaled(*scaling) for both, _, cell in joined(verdicts, no)[1]}
    cells = []
    for both, verdict, first in pairs:
        possible = [
            cell for cell, may in ((first, verdict.most), (others.get(both.keys, Cell()), not verdict.least)) if may
        ]
        ends = {name: pick(getattr(cell, name) for cell in possible) for name, pick in _WIDEST.items()}
        value = None if verdict.value is None else possible[0 if verdict.value else -1].value
        cells.append(both._replace(value=value, **ends))
    return Keyed(keys, cells, unit=yes.unit).result()


@tool(gives=lambda call: Layer(kind="value", data=call.derivation, title="description of the inputs"))
def description(text: str, rows: tuple[tuple[str, str], ...] = ()) -> Result:
    """What the planner found in the inputs' headers, with a label and a text for each row. It measures nothing."""
    cells = [Cell((label,), about={"text": said}) for label, said in rows]
    whole = Cell((ALL,) * bool(rows), about={"text": text})
    return Keyed(("input",) * bool(rows), [*cells, whole], "text").result(note=None)
