"""The parts that operations are worded with."""

from tiepoint.queries.operations import Kind
from tiepoint.queries.tree import Amount, Expression, Node

_COMPOUND = ("both", "either", "arithmetic")


class Phrase(str):
    """The words for one part of a query, which also know what that part is."""

    source: Expression
    kind: Kind
    items: tuple["Phrase", ...]
    """The items of a list, or itself alone."""

    @classmethod
    def of(cls, text: str, source: Expression, kind: Kind, items: tuple["Phrase", ...] = ()) -> "Phrase":
        phrase = cls(text)
        phrase.source, phrase.kind, phrase.items = source, kind, items or (phrase,)
        return phrase

    @property
    def operation(self) -> str | None:
        return self.source.operation if isinstance(self.source, Node) else None

    @property
    def closed(self) -> str:
        """In brackets, if words that follow could be taken to belong to its last part alone."""
        return f"({self})" if self.operation in _COMPOUND else str(self)

    @property
    def the(self) -> str:
        is_measured = self.kind in ("number", "date", "text") and self.operation not in _COMPOUND
        return f"the {self}" if is_measured and not self.startswith("the ") else self.closed


def amount_words(amount: Amount) -> str:
    unit = (amount.unit or "").replace("/days", "/day")
    return f"{amount.value:,.12g}{unit if unit in ('', '%', '°') else f' {unit}'}"


def said(form: str, *phrases: Phrase | None) -> str:
    """`form` filled in, or nothing if an argument was left out."""
    return form.format(*(one.the for one in phrases if one is not None)) if None not in phrases else ""


def grouped(by: Phrase | None, within: Phrase | None, lead: str = "within") -> str:
    def key(item: Phrase) -> str:
        if item.kind == "features":
            return f"for each of {item}"
        return (
            f"by {item.source['name']}"
            if isinstance(item.source, Node) and item.operation == "column"
            else f"by {item}"
        )

    return said(f" {lead} {{}}", within) + "".join(f", {key(item)}" for item in (by.items if by else ()))
