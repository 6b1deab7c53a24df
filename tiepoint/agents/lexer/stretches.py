"""Dates joined into stretches of time, each with its year and the word that leads it."""

import re
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import pairwise

from tiepoint.agents.lexer.moments import Moment, future, spoken
from tiepoint.agents.lexer.sentence import Sentence, Token, ask

Days = tuple[date, date]

_SPANNING = ("over", "through", "throughout", "across", "during")
_OF_MANY_YEARS = (
    r"\b(?:years|(?:each|per|by|every|which|what) year|yearly|annual|typical|usual|on average|depend|correlat)"
)
_HABITUAL = r"^(?!.*\b(?:was|were|did|had|this|last|that)\b).*\b(?:is|are|does|do)\b"
"""In the present tense, "in July" is said of every year."""
_NEAR = timedelta(days=60)
"""How far outside the scenes' span a date without a year may fall and still take theirs."""


@dataclass(frozen=True)
class Stretch:
    ends: tuple[Days, ...]
    """One date, or the two of a range."""
    words: str
    lead: str | None = None
    """since, after, before, until, or around for "before and after"."""
    in_full: bool = False
    """A range of two days, each written with its year."""

    @property
    def first(self) -> date:
        return self.ends[0][0]

    @property
    def last(self) -> date:
        return self.ends[-1][1]


def join_dates(sentence: Sentence) -> None:
    """Turns the `moment` tokens into `stretch` tokens."""
    moments = sentence.all("moment")
    yearless = [token for token in moments if token.value.year is None]
    groups: list[list[Token]] = []
    for token in moments:
        if groups and len(groups[-1]) == 1 and _is_range(sentence, groups[-1][0], token):
            groups[-1].append(token)
        else:
            groups.append([token])
    for group in _recurring(sentence, groups):
        opening, closing = group[0].value.opens[0], group[-1].value.closes[0]
        months = tuple((opening - 1 + step) % 12 + 1 for step in range((closing - opening) % 12 + 1))
        sentence.merge(group[0], group[-1], "months", months)
        groups.remove(group)
        moments, yearless = ([one for one in some if one not in group] for some in (moments, yearless))
    years = [group for group in groups if len(group) == 1 and group[0].value.is_year]
    is_the_only_year = yearless and len(years) == 1 and len(yearless) == len(moments) - 1
    if is_the_only_year and not _has_its_own_clause(sentence, groups, groups.index(years[0])):
        # "wet season v dry season, 2019": the year belongs to the others.
        groups.remove(years[0])
        years[0][0].kind = "idle"
        for group in groups:
            group[0].value = replace(group[0].value, year=years[0][0].value.year)
    try:
        _give_years(sentence, groups)
        for group in groups:
            _join(sentence, group, in_full=not any(token in yearless for token in group))
    except ValueError as error:
        words = sentence.quote(moments[0], moments[-1])
        text = f'"{words}" holds a date that the calendar lacks. Which is meant?'
        if len(groups) > 1:
            raise ask("no_such_date", text) from error
        days = sentence.flagged_dates(words, "no_such_date", text)
        _join(sentence, [sentence.merge(groups[0][0], groups[0][-1], "moment", Moment.spanning(*days))], in_full=False)
    _join_neighbours(sentence)
    for token in sentence.all("stretch"):
        if (link := sentence.after(token, "of")) and sentence.after(link, "stretch"):
            link.kind = "unclear"  # "the last ten days of 2022" is not two dates


def _has_its_own_clause(sentence: Sentence, groups: list[list[Token]], at: int) -> bool:
    """In "rain in 1999 and heat in July", "and" parts the year from the dates next to it, so it is a period itself."""
    earlier_of_each_pair = groups[:-1][max(0, at - 1) : at + 1]
    return all(sentence.after(group[-1], "and", skip=("comma",)) for group in earlier_of_each_pair)


def _recurring(sentence: Sentence, groups: list[list[Token]]) -> list[list[Token]]:
    """Months with no year, where the question is of several years: "the July trend", "each summer"."""
    whole = [group for group in groups if all(_is_of_any_year(token.value) for token in group)]
    dated = [group for group in groups if group not in whole]
    is_plural = any(group[0].word.endswith("s") for group in whole)
    are_years = all(token.value.is_year for group in dated for token in group)
    if dated and not (are_years and (is_plural or all(len(group) == 2 for group in dated))):
        return []
    years = {day.year for day in sentence.surroundings.scene_dates}
    is_repeated = any(sum(day.month == one[0].value.opens[0] for day in _months_of(sentence)) > 1 for one in whole)
    is_said = sentence.all("trend", "idle") or re.search(_OF_MANY_YEARS, sentence.text, re.IGNORECASE)
    is_said = is_said or (re.search(_HABITUAL, sentence.text, re.IGNORECASE) if years else None)
    is_each = any(sentence.before(group[0], "each") for group in whole)
    return whole if dated or is_each or (is_said and (is_repeated or not years)) else []


def _months_of(sentence: Sentence) -> set[date]:
    return {day.replace(day=1) for day in sentence.surroundings.scene_dates}


def _is_of_any_year(moment: Moment) -> bool:
    return moment.year is None and moment.opens[1] == 1 and not moment.closes[1]


def _join_neighbours(sentence: Sentence) -> None:
    """ "Over July and August" is one stretch, where "in July and August" may be two."""
    for first, second in pairwise(sentence.all("stretch")):
        if first not in sentence.tokens or [token.kind for token in sentence.between(first, second)] != ["and"]:
            continue
        link = sentence.before(first, skip=("the",))
        touch = second.value.first - first.value.last == timedelta(days=1)
        if touch and link and link.word in _SPANNING and not sentence.all("versus"):
            whole = Stretch(((first.value.first, second.value.last),), sentence.quote(first, second))
            sentence.merge(first, second, "stretch", whole)


def _is_range(sentence: Sentence, left: Token, right: Token) -> bool:
    joint = [token for token in sentence.between(left, right) if token.kind != "the"]
    if len(joint) > 1:
        return False
    if left.word.endswith("s"):
        return False
    if not joint:
        return "-" in sentence.text[left.end : right.start]
    if joint[0].kind == "and":
        return sentence.before(left, "between", skip=("the",)) is not None
    return joint[0].kind == "to" or joint[0].word in ("-", "/", "up to")


def _give_years(sentence: Sentence, groups: list[list[Token]]) -> None:
    for group in groups:
        _share_year(group)
    written = [group for group in groups if group[0].value.year is not None or not sentence.surroundings.scene_dates]
    for group in reversed(groups):
        if group[0].value.year is None:
            at = groups.index(group)
            others = [other[0].value.year for other in (*groups[at + 1 :], *reversed(groups[:at])) if other in written]
            if year := next(filter(None, others), None):
                group[0].value = replace(group[0].value, year=year)
            else:
                _year_from_scenes(sentence, group)
            _share_year(group)


def _share_year(group: list[Token]) -> None:
    for left, right in pairwise(group):
        wraps = right.value.opens[0] < left.value.opens[0]
        if left.value.year is None and right.value.year is not None:
            left.value = replace(left.value, year=right.value.year - wraps)
        elif right.value.year is None and left.value.year is not None:
            right.value = replace(right.value, year=left.value.year + wraps)


def _year_from_scenes(sentence: Sentence, group: list[Token]) -> None:
    scenes, words = sentence.surroundings.scene_dates, sentence.quote(group[0], group[-1])
    opening, closing = group[0].value, group[-1].value
    whole = Moment(None, opening.opens, closing.closes, closing.years or closing.opens[0] < opening.opens[0])
    spans: dict[int, Days] = {}
    for year in sorted({day.year + step for day in scenes for step in (-1, 0, 1)}):
        try:
            spans[year] = whole.days(year)
        except ValueError:
            continue
    fits = [year for year, (first, last) in spans.items() if any(first <= day <= last for day in scenes)]
    if not fits and any((day.year, day.month) == (opening.or_year, opening.opens[0]) for day in scenes):
        month = opening.opens[0]
        group[0].value = Moment(opening.or_year, (month, 1), (month, 0))
        sentence.assume("year", f'"{words}" is taken as that month of {opening.or_year}, which the scenes are from.')
        return
    fits = fits or [
        y for y, (first, last) in spans.items() if min(scenes) - _NEAR <= last and first <= max(scenes) + _NEAR
    ]
    if len(fits) != 1:
        choices = [f"{spans[year][0]}/{spans[year][1]}" for year in fits]
        first, _ = sentence.flagged_dates(words, "year", f'Which year is "{words}" in?', choices)
        group[0].value = replace(opening, year=first.year - (whole.years > 0 and first.month <= whole.closes[0]))
        return
    group[0].value = replace(opening, year=fits[0])
    sentence.assume("year", f'"{words}" is taken to be in {fits[0]}, from the dates of the scenes.')


def _join(sentence: Sentence, group: list[Token], *, in_full: bool) -> None:
    ends = tuple(token.value.days(token.value.year) for token in group)
    words = sentence.quote(group[0], group[-1])
    if ends[-1][1] < ends[0][0]:
        if not sentence.before(group[0], "between"):
            text = f'"{words}" runs backwards, from {spoken(ends[0][0])} to {spoken(ends[-1][1])}. Which dates?'
            ends = tuple((day, day) for day in reversed(sentence.flagged_dates(words, "backwards", text)))
        ends = ends[::-1]
    if len(group) == 2 and group[1].value.is_year and _is_each_year(sentence, *group):
        raise ask("each_year", f'Is "{words}" all that time, or that part of each year? Name both ends, or one year.')
    if ends[0][0] > sentence.surroundings.today:
        raise future(words)
    left = sentence.before(group[0], skip=("the",))
    lead = None
    if left and left.kind in ("before", "after", "pair"):
        lead = "around" if left.kind == "pair" else "since" if left.word == "since" else left.kind
    elif left and (
        left.word in ("until", "till", "up to", "up until", "up till")
        or (left.kind == "by" and ends[0][0] != ends[-1][1])
    ):
        lead = "until"
    elif len(ends) == 1 and (opener := _opens_a_stretch(sentence, group[0])):
        lead, opener.kind = "since", "filler"
    elif left and left.word == "through":
        left.kind = "filler"
    if left and (lead or left.kind == "between" or left.word == "over"):
        left.kind = "filler"
    in_full = in_full and len(ends) == 2 and all(first == last for first, last in ends)
    token = sentence.merge(group[0], group[-1], "stretch", Stretch(ends, words, lead, in_full))
    onward = sentence.after(token)
    if onward and not lead and onward.kind == "to" and (now := sentence.after(onward, "now", skip=("the",))):
        sentence.merge(token, now, "stretch", replace(token.value, lead="since"))
    elif onward and not lead and _is_onward(sentence, onward):
        sentence.merge(token, onward, "stretch", replace(token.value, lead="since"))


def _is_each_year(sentence: Sentence, first: Token, last: Token) -> bool:
    """ "July 2019-2022" may be four Julys."""
    return (
        not first.value.is_year
        and not sentence.before(first, "between")
        and all(token.kind == "comma" for token in sentence.between(first, last))
    )


def _opens_a_stretch(sentence: Sentence, moment: Token) -> Token | None:
    """ "Starting in 2020", and "from 2020" of a trend. "The fire starting on 8 August" dates the fire."""
    opener = sentence.before(moment, skip=("the", "in"))
    if opener and opener.word == "from":
        earlier = sentence.before(opener, "start")
        if not earlier:
            return opener if sentence.all("trend") and len(sentence.all("moment", "stretch")) == 1 else None
        opener = earlier
    is_start = opener and opener.word in ("starting", "beginning") and not sentence.all("event")
    return opener if is_start else None


def _is_onward(sentence: Sentence, token: Token) -> bool:
    is_last = sentence.after(token) is None or sentence.after(token, "stop", "comma") is not None
    return token.word in ("onward", "onwards", "to date") or (token.word == "on" and is_last)
