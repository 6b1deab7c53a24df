"""Operations on tables; and those that take layers, tables or features alike, each of which goes its own way."""

from contextlib import suppress
from itertools import permutations
from typing import Any

from tiepoint import sources
from tiepoint.agents.compiling import features, layers
from tiepoint.agents.compiling.compiler import Compiler, Value, writes
from tiepoint.agents.compiling.leaves import span_of, spoken, written_period
from tiepoint.agents.compiling.measures import conjuncts
from tiepoint.agents.compiling.nesting import table_on_dates_of
from tiepoint.agents.compiling.rates import layer_as_rate, of_written_values, per_step, table_as_rate
from tiepoint.agents.compiling.values import Context, Table, check_same_steps
from tiepoint.contracts import units
from tiepoint.contracts.errors import NeedsInput
from tiepoint.contracts.words import listed
from tiepoint.queries import Amount, Node, call, text_of
from tiepoint.queries.operations import LAYERS, QueryError
from tiepoint.queries.tree import items_of
from tiepoint.tools.keyed.features import zone_names


def _files_of(tables: list[Table]) -> set[str]:
    return {table.zones.name for table in tables if table.zones and "zone" in table.keys}


def _of_its_one_feature(compiler: Compiler, table: Table) -> Table:
    """A lone feature's value serves for each row of other features, as a district's area does for its fields'."""
    if not table.zones or "zone" not in table.keys or len(names := zone_names(table.zones)) != 1:
        return table
    picked = compiler.step("pick_row", table=table.ref, label=names[0], key="zone")
    return table.without("zone", ref=picked, zones=None)


def _meet(compiler: Compiler, tables: list[Table], alike: int = 0, first_stays: bool = False) -> list[Table]:
    """Tables as they must be to be joined: one date serves for all, a period's row for each of its dates, and a
    group's for each of its zones. The first so many are `alike`, in that one is set against the other.
    """
    for at, other in permutations(range(len(tables)), 2):
        if at or not first_stays:
            tables[at] = table_on_dates_of(compiler, tables[at], tables[other], max(at, other) < alike)
    check_same_steps([table.dates for table in tables if table.time_key])
    if len(_files_of(tables)) > 1:
        tables = [_of_its_one_feature(compiler, table) for table in tables]
    widest = max(tables, key=lambda table: (len(table.dates.moments), "zone" in table.keys))
    if len(files := _files_of(tables)) > 1:
        raise QueryError(f"The rows are of different features ({listed(sorted(files))}), so they cannot be matched.")
    if len({table.traced.shown for table in tables if table.traced and "patch" in table.keys}) > 1:
        raise QueryError("The rows are the patches of different masks, or of different ground, and cannot be matched.")
    met = []
    for table in tables:
        if table.time_key and len(table.dates.moments) == 1 and len(widest.dates.moments) > 1:
            picked = compiler.step("pick_row", table=table.ref, label=table.dates.moments[0].label)
            table = table.without(table.time_key, ref=picked)
        zoned = next((one.zones for one in tables if "zone" in one.keys and one.zones), None)
        if zoned and table.keys and table.keys[0] in compiler.with_columns(zoned).columns and table.keys[0] != "zone":
            groups = compiler.column(zoned, table.keys[0])
            members = compiler.step("to_members", table=table.ref, groups=groups)
            table = table.but(ref=members, keys=("zone", *table.keys[1:]), zones=zoned)
        met.append(table)
    return met


def _joined(tables: list[Table], **changes: Any) -> Table:
    widest = max(tables, key=lambda table: len(table.keys))
    if any(not {*table.keys} <= {*widest.keys} for table in tables):
        keys = (listed(table.keys) for table in tables)
        raise QueryError(f"A table by {' and one by '.join(keys)} cannot be matched row for row.")
    return widest.but(map=next((table.map for table in tables if table.map), None), **changes)


def _check_meant(compiler: Compiler, measured: Node, written: Any) -> None:
    """A word that no row holds, or a fraction against a percentage, would give a sure and wrong answer."""
    if isinstance(written, str) and measured.operation == "column":
        vector = compiler.names.file_of(measured["of"])
        values = [text for text in dict.fromkeys(sources.texts(vector.but(only=None), measured["name"])) if text]
        if written and " ".join(written.casefold().split()) not in {" ".join(one.casefold().split()) for one in values}:
            text = f"No feature of {vector.name} has “{written}” as its {measured['name']}. Which is meant?"
            raise NeedsInput("table.value", text, None, values[:50])
    if isinstance(written, Amount) and measured.operation == "share" and not written.unit and 0 < written.value < 1:
        choices = (f'amount({value:g}, "%")' for value in (100 * written.value, written.value))
        raise QueryError(f"A share is in percent, so {written.value:g} could be either. Write {listed(choices, 'or')}.")


def _is_of_what_was_seen(measure: Node) -> bool:
    """Then the query itself has left out the rest, which cannot change the verdict."""
    return any(part.operation == "observed" for part in conjuncts(measure["within"]))


def _beside(compiler: Compiler, node: Node, context: Context, unit: str | None) -> Table:
    """A table that is to meet a value in `unit`. One of totals meets a rate as a rate."""
    is_plain = node.operation == "over_space" and node["reducer"] in ("mean", "median", "min", "max")
    if is_plain and units.is_a_rate(unit) and not node["unit"] and not context.each_date and not node["by"]:
        node = node.but(unit=unit)  # It has no dates of its own to tell by.
    return table_as_rate(compiler, compiler.table(node, context), unit)


def _binary(compiler: Compiler, node: Node, context: Context, tool: str) -> Table:
    sides = {name: node[name] for name in ("left", "right")}
    measured = {name: side for name, side in sides.items() if isinstance(side, Node)}
    are_alike = node["operator"] not in ("*", "/", "**")
    rate = next((side.unit for side in sides.values() if isinstance(side, Amount) and are_alike), None)
    tables = _meet(compiler, [_beside(compiler, side, context, rate) for side in measured.values()], 2 * are_alike)
    arguments: dict[str, Any] = {name: table.ref for name, table in zip(measured, tables, strict=True)}
    for written in (side for side in sides.values() if not isinstance(side, Node)):
        if tool == "compare_values":
            _check_meant(compiler, next(iter(measured.values())), written)
        if isinstance(written, Amount):
            written = per_step(written, lambda: tables[0].dates) if are_alike else written
            arguments |= {"number": written.value, "unit": written.unit}
        elif tables[0].kind == "date":
            start, end = span_of(written_period(written))
            is_past_it = node["operator"] in ((">", "<=") if "left" in measured else ("<", ">="))
            arguments["number"] = (end or 0) - 1e-6 if is_past_it else start
        else:
            arguments["text"] = written
    if tool == "compare_values" and all(map(_is_of_what_was_seen, measured.values())):
        arguments["unseen_allowed"] = 1
    arguments |= {"of_dates": True} if tool == "calculate" and tables[0].kind == "date" else {}
    return _joined(tables, ref=compiler.step(tool, operator=node["operator"], **arguments), kind=compiler.kind(node))


@writes("arithmetic")
def arithmetic(compiler: Compiler, node: Node, context: Context) -> Value:
    if compiler.kind(node) in LAYERS:
        return layers.arithmetic(compiler, node, context)
    return _binary(compiler, node, context, "calculate")


@writes("compare")
def compare(compiler: Compiler, node: Node, context: Context) -> Value:
    if compiler.kind(node) in LAYERS:
        return layers.compare(compiler, node, context)
    kinds = [compiler.kind(side) for side in node.children]
    if node["operator"] in ("==", "!=") and kinds == ["date"]:  # It is set against a period, which has two ends.
        inside = call("both", node.but(operator=">="), node.but(operator="<="))
        return compiler.table(inside if node["operator"] == "==" else call("opposite", inside), context)
    if any(side.operation == "exposure" and not side["value"] for side in node.children):
        raise QueryError("An exposure has a row for each parcel. To test how many were hit, write count(hit(...)).")
    return _binary(compiler, node, context, "compare_values")


@writes("both", "either", "opposite")
def logic(compiler: Compiler, node: Node, context: Context) -> Value:
    if compiler.kind(node) in LAYERS:
        return layers.logic(compiler, node, context)
    tests = _meet(compiler, [compiler.table(part, context) for part in node.children])
    joint = {"both": "and", "either": "or", "opposite": "not"}[node.operation]
    return _joined(tests, ref=compiler.step("join_tests", tests=[test.ref for test in tests], joint=joint))


def _one_of_two_numbers(compiler: Compiler, node: Node, test: Table) -> Table:
    unit = node["yes"].unit or node["no"].unit
    values = [
        compiler.step("written_value", like=test.ref, number=one.value, unit=one.unit or unit)
        for one in (node["yes"], node["no"])
    ]
    ref = compiler.step("choose_values", table=values, test=test.ref)
    return test.but(ref=ref, kind="number", dates=of_written_values(test.dates, unit))


@writes("if_else")
def if_else(compiler: Compiler, node: Node, context: Context) -> Value:
    if compiler.kind(node) in LAYERS:
        return layers.choose(compiler, node, context)
    measured = [one for one in (node["yes"], node["no"]) if isinstance(one, Node)]
    if not measured:
        return _one_of_two_numbers(compiler, node, compiler.table(node["test"], context))
    sides = (one if one in measured else layers.constant(measured[0], one) for one in (node["yes"], node["no"]))
    *values, test = _meet(compiler, [compiler.table(one, context) for one in (*sides, node["test"])], 2)
    ref = compiler.step("choose_values", table=[value.ref for value in values], test=test.ref)
    return _joined([*values, test], ref=ref, kind="number")


@writes("negative", "abs", "sqrt", "log")
def function(compiler: Compiler, node: Node, context: Context) -> Value:
    if compiler.kind(node) in LAYERS:
        layer = spoken(compiler, compiler.layer(node["of"], context))
        return layers.each_date(compiler, layer, "apply_to_pixels", "layer", function=node.operation)
    table = compiler.table(node["of"], context)
    return table.but(ref=compiler.step("apply_to_values", table=table.ref, function=node.operation))


@writes("convert")
def convert(compiler: Compiler, node: Node, context: Context) -> Value:
    unit = units.spelt(node["unit"])
    if compiler.kind(node) in LAYERS:
        layer = compiler.layer(node["of"], context.but(unit=unit))
        return spoken(compiler, layer_as_rate(compiler, layer, unit), unit)
    table = _beside(compiler, node["of"], context, unit)
    return table.but(ref=compiler.step("convert_table", table=table.ref, unit=unit))


def _with_rows(compiler: Compiler, node: Node, context: Context) -> Table:
    if not (table := compiler.table(node["of"], context)).keys:
        raise QueryError(
            f'{node.operation} takes a table with rows, and this is one value. Give it `by`, or by="date".'
        )
    return table


@writes("keep")
def keep(compiler: Compiler, node: Node, context: Context) -> Value:
    if compiler.kind(node) == "features":
        return features.keep(compiler, node, context)
    tables = [_with_rows(compiler, node, context), compiler.table(node["where"], context)]
    table, test = _meet(compiler, tables, first_stays=True)
    return table.but(ref=compiler.step("keep_rows", table=table.ref, test=test.ref))


@writes("rank")
def rank(compiler: Compiler, node: Node, context: Context) -> Table:
    table, top = _with_rows(compiler, node, context), node["top"] and node["top"].value
    if top is not None and (top < 1 or top != int(top)):
        raise QueryError("`top` is how many rows to keep: 1 or more.")
    return table.but(ref=compiler.step("rank_rows", table=table.ref, top=top and int(top), lowest=node["lowest"]))


@writes("over_rows")
def over_rows(compiler: Compiler, node: Node, context: Context) -> Table:
    names = [str(name) for name in items_of(node["reducer"])]
    if len(names) > 1:
        return compiler.table(call("table", [node.but(reducer=name) for name in names], names), context)
    by_year = any(key["name"] == "year of loss" for key in items_of(node["of"]["by"]) if isinstance(key, Node))
    if by_year and names[0] in ("mean", "median", "min", "std"):
        raise QueryError("A year with no loss has no row. For a yearly mean, divide the total by the number of years.")
    table = _with_rows(compiler, node, context)
    kind, blanks = compiler.kind(node), names[0] != "count"
    return features.reduce_rows(compiler, table, names[0], node["by"], kind, context.each_date, blanks)


@writes("greater")
def greater(compiler: Compiler, node: Node, context: Context) -> Table:
    test = compiler.table(call("compare", node["left"], "<" if node["lowest"] else ">", node["right"]), context)
    if test.keys:
        raise QueryError("`greater` takes two single values. For rows, write rank(TABLE, top=1).")
    labels = compiler.names.contrast(node["left"], node["right"])
    sides = {name: compiler.table(node[name], context).ref for name in ("left", "right")}
    return test.but(ref=compiler.step("which_is_greater", test=test.ref, labels=labels, **sides), kind="text")


@writes("table")
def table(compiler: Compiler, node: Node, context: Context) -> Table:
    columns = [one for one in items_of(node["columns"]) if isinstance(one, Node)]
    names = [str(name) for name in items_of(node["names"])] or [one["name"] or text_of(one)[:60] for one in columns]
    if len(set(names)) != len(columns):
        raise QueryError("Give each column a name of its own, with `names`.")
    tables = _meet(compiler, [compiler.table(one, context) for one in columns])
    return _joined(tables, ref=compiler.step("join_columns", table=[one.ref for one in tables], names=names))


@writes("pick")
def pick(compiler: Compiler, node: Node, context: Context) -> Table:
    table, key = compiler.table(node["of"], context), node["key"]
    dated = _date_called(table, node["row"])
    if is_unsaid := len(table.keys) > 1 and key is None:
        key = _key_with(table, node["row"], bool(dated))
    if len(table.keys) > 1 and key not in table.keys:
        raise QueryError(f"Say which `key` has that row: {listed(table.keys, 'or')}.")
    own = key or next(iter(table.keys), None)
    label = dated if dated and own == table.time_key else node["row"]
    ref = compiler.step("pick_row", table=table.ref, label=label, key=key, only_there=is_unsaid or None)
    return table.without(own, ref=ref)


def _date_called(table: Table, text: str) -> str | None:
    """The label of the one date or period that is meant: by itself, by the days that it spans, or by its first day."""
    moments = table.dates.moments if table.time_key else ()
    found = [one for one in moments if one.label.casefold() == text.casefold()]
    if not found and table.time_key == "date":
        with suppress(QueryError):
            start, end = span_of(written_period(text))
            found = [one for one in moments if one.start == start and end in (one.end, one.start + 1)]
            found = [one for one in found if ":" not in one.label]
    return found[0].label if len(found) == 1 else None


def _key_with(table: Table, label: str, is_a_date: bool) -> str | None:
    """The one key that has a label. Classes are known only once they are measured, so they are what is left."""
    keys = [table.time_key] * is_a_date
    if (zones := table.zones) and (first := table.keys[0]) in ("zone", *zones.columns):
        names = zone_names(zones) if first == "zone" else sources.texts(zones, first)
        keys += [first] * any(name.casefold() == label.casefold() for name in names)
    keys = keys or [key for key in table.keys if key in ("class", "sector", "patch", "place")]
    return keys[0] if len(keys) == 1 else None


@writes("net_change")
def net_change(compiler: Compiler, node: Node, context: Context) -> Table:
    ground = {name: node[name] for name in ("by", "within", "unit")}
    gained, lost = (
        call("area", call(way, node["of"], node["since"], node["until"]), **ground) for way in ("gained", "lost")
    )
    return compiler.table(call("arithmetic", gained, "-", lost), context)
