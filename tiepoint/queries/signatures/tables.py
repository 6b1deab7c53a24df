"""Operations on tables."""

import calendar

from tiepoint.contracts.words import listed
from tiepoint.queries.operations import LAYERS, Kind, QueryError, operation
from tiepoint.queries.phrases import Phrase, grouped, said
from tiepoint.queries.reducers import reducer_called
from tiepoint.queries.signatures.common import BY, GROUND, LAYER, TABLE, Given, Kinds, days_said, pair_said, same_kind


@operation(same_kind, of=f"features {TABLE}", where="truth")
def keep(of: Phrase, where: Phrase) -> str:
    """The rows or the features for which a test is yes. Borderline ones are marked, and widen a count's range."""
    test = where.replace(f"each of {of} is hit", "they are hit").replace(f" of each of {of}", "")
    if of.kind == "features":
        return f"those of {of} where {test}"
    return f"{of}, only where {test.replace(of.the, 'it')}"


@operation("number", of="number", top="constant", lowest="flag")
def rank(of: Phrase, top: Given = None, lowest: Given = None) -> str:
    """The rows in order of value, highest first unless `lowest`, or only the `top` so many."""
    end = "lowest" if lowest else "highest"
    return f"the {f'{top} ' * (top != '1')}{end} of {of.the}" if top else f"{of}, {end} first"


@operation("text", left="number", right="number", lowest="flag")
def greater(left: Phrase, right: Phrase, lowest: Given = None) -> str:
    """Which of two values is the greater or, with `lowest`, the lesser."""
    return f"which is {'less' if lowest else 'greater'}: {left.the}, or {right.the}"


@operation("features", of=TABLE)
def zones(of: Phrase) -> str:
    """The features that a table has rows for, such as the worst three parcels, to measure in."""
    return f"the zones of {of.the}"


@operation(same_kind, of=f"{LAYER} number truth", during="word", months="constant list", same_days="word")
def select(of: Phrase, during: Given = None, months: Given = None, same_days: Given = None) -> str:
    """The dates of a layer or a table that lie `during` a period; or, in any year, in some `months` from 1 to 12, or on
    the `same_days` as a period. A measure of them has a row for each date, until over_time reduces them.
    Where they run across New Year, a year of them is one such stretch."""
    names = (calendar.month_name[int(float(month)) % 13] for month in (months.items if months else ()))
    words = f"{of.closed}{f' {days_said(during)}' if during else ''}{f' in {listed(names)}' if months else ''}"
    return words + said(" on the same days as {} in every year", same_days)


@operation("number", of="number")
def cumulative(of: Phrase) -> str:
    """The running total by date of a series that adds up, such as rain. After a gap it is a lower bound."""
    return f"running total of {of.the}"


@operation("number", of="number")
def envelope(of: Phrase) -> str:
    """A series with its dips of one or two dates filled. A missed cloud only lowers NDVI, so peaks are kept."""
    return f"{of} (with dips of one or two dates filled)"


@operation("number", of="number", reducer="word", dates="constant")
def rolling(of: Phrase, reducer: Phrase, dates: Given = None) -> str:
    """A reducer of the so many `dates` around each one, 3 unless given. A median takes out a missed cloud."""
    return f"running {reducer_called(reducer).words} over {dates or 3} dates of {of.the}"


@operation(same_kind, of=TABLE, row="word", key="word")
def pick(of: Phrase, row: Phrase, key: Given = None) -> str:
    """One row by its label. Where several keys have that label, `key` says whose is meant."""
    return f"{of}: {row}"


def _chosen(kinds: Kinds, _: object) -> Kind:
    sides = {kinds["yes"], kinds["no"]}
    if kinds["test"] == "truth" and sides & set(LAYERS):
        raise QueryError("A yes or no chooses between tables, and a mask between layers.")
    return "number" if kinds["test"] == "truth" else "mask" if sides == {"mask"} else "values"


@operation(_chosen, test="mask truth", yes="values mask number constant", no="values mask number constant")
def if_else(test: Phrase, yes: Phrase, no: Phrase) -> str:
    """One value where a test is yes and another where it is no, pixel by pixel or row by row."""
    return f"{yes.the} {'on' if test.kind == 'mask' else 'where'} {test.closed}, and otherwise {no.the}"


@operation("number", of="mask", since="word date", until="word date", by=BY, within=GROUND, unit="word")
def net_change(
    of: Phrase, since: Given = None, until: Given = None, by: Given = None, within: Given = None, unit: Given = None
) -> str:
    """The area gained less the area lost."""
    return f"net change in the area of {of.closed}{pair_said(since, until)}{grouped(by, within)}{said(', in {}', unit)}"


@operation("number", of="number", percent="flag", days="constant")
def steps(of: Phrase, percent: Given = None, days: Given = None) -> str:
    """The change from each date or period to the next, or only to those within so many `days`."""
    return f"{'percentage ' * bool(percent)}change from each date to the next in {of.the}"


@operation("number", columns=f"{TABLE} list", names="word list")
def table(columns: Phrase, names: Given = None) -> str:
    """Several tables side by side, joined on their keys."""
    return f"table of {'; '.join(item.the for item in columns.items)}"


@operation("values", of="number")
def spread(of: Phrase) -> str:
    """A table with a row for each zone or for each class, laid back over their ground."""
    return f"{of.the} (for each pixel's own)"


@operation(same_kind, of="number values", unit="word")
def convert(of: Phrase, unit: Phrase) -> str:
    """The same in another unit. A plain ratio converts to %."""
    return f"{of}, in {unit}"
