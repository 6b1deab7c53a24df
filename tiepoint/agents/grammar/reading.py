"""A question as a query: the likeliest parse that fits the inputs, or the reason that there is none."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from tiepoint.agents.compiling.measures import conjuncts
from tiepoint.agents.grammar.background import Words
from tiepoint.agents.grammar.building import Built, built
from tiepoint.agents.grammar.clauses import Clause, UnreadError, clauses_of, meaningful, sentences_of
from tiepoint.agents.grammar.definitions import with_definitions
from tiepoint.agents.grammar.doubts import liberty_with, liberty_with_a_name, liberty_with_background
from tiepoint.agents.grammar.inputs import Inputs
from tiepoint.agents.grammar.lexing import words_in
from tiepoint.agents.grammar.promises import broken_by
from tiepoint.agents.grammar.reference import AFTERTHOUGHTS, Referents, rows_kept, sharing
from tiepoint.agents.grammar.scenes import asks_the_kind_of_scene
from tiepoint.agents.grammar.stopping import UNREAD, quoted, why_unread
from tiepoint.agents.grammar.terms import CARRIED, EVERYWHERE, Modifiers, Term, UnfitError, term
from tiepoint.agents.grammar.whole_scene import beside_the_zones, past_the_outline
from tiepoint.contracts.errors import NeedsInput, TiepointError
from tiepoint.contracts.words import listed
from tiepoint.queries import Node, Query, call, reading_of, text_of
from tiepoint.state import Note

AMBIGUOUS = "question.ambiguous"
_NEARLY_AS_LIKELY = 0.01
_FALLING_BACK = 2.0
"""Where the likeliest parse fits no inputs, one that costs this much more is not what was meant either."""


class Reading(NamedTuple):
    query: Query
    notes: tuple[Note, ...]
    decimals: int | None = None
    gsd: float | None = None
    """Metres per pixel, where the question says."""
    doubt: str | None = None
    """Why it may not be what was meant."""


class _Understood(NamedTuple):
    requests: tuple[Term, ...]
    parts: tuple[Built, ...]
    liberty: str | None = None

    @property
    def asked(self) -> tuple[Node, ...]:
        return tuple(node for part in self.parts for node in part.asked)


def read(question: str, inputs: Inputs, earlier: Term | None = None) -> Reading:
    """`earlier` is what its pronouns may refer to."""
    sentence, words = words_in(question, inputs)
    if asks_the_kind_of_scene(words, inputs):
        return Reading(Query.of(call("scene_kind", call("layer", "land cover"))), ())
    try:
        query, notes, doubt = _read(sentence.text, words, inputs, earlier)
    except UnreadError as error:
        stop = why_unread(sentence.text, error.words, words)
        raise _with_what_was_read(stop, sentence.text, error.words, words, inputs) from None
    said = {token.kind: token.value for token in sentence.all("decimals", "gsd")}
    return Reading(query, tuple(dict.fromkeys((*sentence.notes, *notes))), said.get("decimals"), said.get("gsd"), doubt)


def _with_what_was_read(stop: TiepointError, text: str, unread: Words, words: Words, inputs: Inputs) -> TiepointError:
    """The rest of the question may have a reading of its own, which the user can then choose."""
    unknown = [word for word in unread if word.means("WORD")]
    for left_out in (unknown, unread) if stop.code == UNREAD else ():
        with suppress(UnreadError, TiepointError):
            if left_out and (rest := [word for word in words if word not in left_out]):
                query, _, doubt = _read(text, rest, inputs, None)
                reading = "; ".join(reading_of(node, inputs.names) for _, node in query.outputs)
                if not doubt:
                    return NeedsInput(UNREAD, f"{stop.text} The rest reads as “{reading}”.", None, [text_of(query)])
    return stop


def _read(text: str, words: Words, inputs: Inputs, earlier: Term | None) -> tuple[Query, list[Note], str | None]:
    sentences, topic = with_definitions([one for one in sentences_of(words) if one])
    clauses = [clause for one in sentences for clause in clauses_of(one)]
    notes, topic = list[Note](), topic or earlier
    for clause in clauses:
        if clause.is_background and not all(word.means("SOFT") for word in meaningful(clause.words)):
            notes.append(Note(code="question.aside", text=f'"{quoted(text, clause.words)}" is taken as background.'))
    shown = {word for clause in clauses if clause.is_background for word in clause.words}
    for is_aside, run in groupby(words, lambda word: word.means("ASIDE") and word not in shown):
        if is_aside:
            notes.append(Note(code="question.aside", text=f'"{quoted(text, list(run))}" is taken as background.'))
    general: Modifiers = frozenset(one for clause in clauses for one in clause.modifiers or ())
    asking = [clause for clause in clauses if clause.parses and clause.modifiers is None]
    if not asking:
        asking, general = [clause for clause in clauses if clause.parses], frozenset()
    if not asking:
        raise UnreadError(next((clause.words for clause in clauses if clause.is_a_guess), words))
    parts, liberty = _parts(asking, topic, general, inputs, text, words)
    # An outline with no other part to play is where to measure.
    unused = _given_and_unused(general, parts, inputs)
    if outlines := frozenset(("within", one) for one, count in unused.items() if count == 1):
        parts, liberty = _parts(asking, topic, general | outlines, inputs, text, words)
    query = beside_the_zones(past_the_outline(_query(parts), text, words, inputs), words, inputs)
    outputs = [node for _, node in query.outputs]
    liberty = liberty or next(filter(None, (liberty_with_background(one, outputs, inputs) for one in clauses)), None)
    liberty = liberty or liberty_with_a_name(clauses, outputs, inputs)
    if not liberty and (unused := _given_and_unused(general, parts, inputs)):
        liberty = f'it speaks of "{next(iter(unused)).parts[0]}", which the reading does not use'
    return query, [*notes, *(note for part in parts for note in part.notes)], liberty


def _parts(
    asking: list[Clause], topic: Term | None, general: Modifiers, inputs: Inputs, text: str, words: Words
) -> tuple[list[Built], str | None]:
    so_far = _Understood((topic,) if topic else (), ())
    for at, clause in enumerate(asking):
        clause = _with_what_follows(clause, asking[at + 1 :], words)
        found = _likeliest(clause, so_far, general if at == 0 else frozenset(), inputs, text)
        so_far = _Understood(
            so_far.requests + found.requests, so_far.parts + found.parts, so_far.liberty or found.liberty
        )
    requests = so_far.requests[bool(topic) :]
    steps = [_is_a_step(*pair, words) for pair in pairwise(requests)]
    kept = [part for part, is_a_step in zip(so_far.parts, [*steps, False], strict=True) if not is_a_step]
    return kept, so_far.liberty


def _given_and_unused(general: Modifiers, parts: list[Built], inputs: Inputs) -> dict[Term, int]:
    """The vectors that are named among the inputs and play no part, each with its number of features."""
    named = [one for kind, one in general if kind == "given" and one.head == "things"]
    files = {one: inputs.vector_called(*one.parts) for one in named if inputs.has_a_file_of(*one.parts)}
    nodes = (one for part in parts for node in part.asked for one in node.walk() if one.operation == "features")
    used = {inputs.names.file_of(node).name for node in nodes} if files else set()
    return {one: file.count for one, file in files.items() if file and not file.role and file.name not in used}


def _with_what_follows(clause: Clause, later: list[Clause], words: Words) -> Clause:
    """In "how much burned and how much flooded in Newtown?", the place at the end of the sentence is of both."""
    stops = [
        word.start for word in words if word.means("STOP", "then", "and then") and word.start >= clause.words[-1].end
    ]
    same = [one for one in later if not stops or one.words[0].start < stops[0]]
    last = same[-1].parses[0].requests[-1] if same else None
    if last is None or last.has("it", "share", "likewise", "how much", "share by number", "part of"):
        return clause
    return clause._replace(
        parses=[one._replace(requests=tuple(sharing((*one.requests, last))[:-1])) for one in clause.parses]
    )


def _is_a_step(earlier: Term, later: Term, words: Words) -> bool:
    """What is worked out "first" only to be used "then" is no answer of its own, nor is one whose unit comes next."""
    if earlier == later:
        return False
    if earlier.head == "map" and earlier.parts[0] == later.bare and later.kinds <= {"unit", "topic"}:
        return True  # An area comes with its map.
    if earlier == later.without("unit") != later and ("unit", "%") not in later.modifiers:
        return True
    is_an_extreme = earlier.head == "reduced" and earlier.parts[0] in ("max", "min")
    if later.head == "rank" and later.parts[0] == earlier.bare and (is_an_extreme or "by" in earlier.kinds):
        return True  # A ranking holds the rows, and its first is the extreme.
    has_steps = any(word.means("then", "and then") for word in words)
    if has_steps and earlier.head == "layer" and not earlier.modifiers - later.modifiers and later.head != "layer":
        return True
    is_used = earlier.bare in (one.bare for one in later.walk()) and earlier.bare != later.bare
    return is_used and (earlier.head == "layer" or has_steps)


def _is_a_list(value: object) -> bool:
    return isinstance(value, Term) and value.has("each")


def _with_general(request: Term, general: Modifiers, inputs: Inputs) -> Term:
    """The date in a story is the question's, if that has none of its own and is about the story's event."""
    stories, shown = {one for one in general if one[0] == "story"}, inputs.around.scene_dates
    if shown and all(time.first <= day <= time.last for _, time in stories for day in shown):
        return request.plus(general - stories)  # It only says when all the imagery was taken.
    is_of_the_event = any(("topic", one) in general for one in request.walk()) or request.has("severity", "implied")
    is_of_the_event = is_of_the_event or term("change", EVERYWHERE, -1, True) in request.bare.walk()
    if stories and "time" not in request.kinds and not is_of_the_event:
        raise UnfitError
    # The imagery lies around the day that a story tells of, and need not be of that day.
    days = (replace(time, lead="around") if not time.lead and time.first == time.last else time for _, time in stories)
    dates = () if "time" in request.kinds else (("time", time) for time in days)
    return request.plus((*(general - stories), *dates))


def _understood(requests: tuple[Term, ...], before: list[Term], general: Modifiers, inputs: Inputs) -> _Understood:
    done, parts = list(before), []
    for request in sharing(requests):
        carried = frozenset(one for one in (done[-1].modifiers if done else ()) if one[0] in CARRIED)
        if "everywhere" in request.kinds:
            carried = frozenset(one for one in carried if one[0] not in ("within", "without"))
        request = request.plus(one for one in carried if one[0] not in request.kinds and _is_a_list(one[1]))
        if done == before:
            request = _with_general(request, general, inputs)
        is_an_afterthought = request.head in AFTERTHOUGHTS
        request = Referents(request, done[-1] if done else None, inputs, carried).resolved()
        if request.head == "again":
            parts.append(Built((), (), ()))
        else:
            request, part = _in_the_same_rows(request, done[-1] if done else None, inputs, carried)
            parts.append(part)
        request = done[-1] if request.head == "again" or is_an_afterthought else request
        done.append(request.plus(one for one in carried if one[0] not in request.kinds))
    return _Understood(tuple(done[len(before) :]), tuple(parts))


def _in_the_same_rows(request: Term, earlier: Term | None, inputs: Inputs, carried: Modifiers) -> tuple[Term, Built]:
    """After "the flooded area of each town", "and the people affected" are those of each town too."""
    if earlier and (rows := rows_kept(earlier, request)):
        with suppress(UnfitError):
            return request.plus(rows), built(request.plus(rows), inputs, carried)
    return request, built(request, inputs, carried)


def _likeliest(clause: Clause, before: _Understood, general: Modifiers, inputs: Inputs, text: str) -> _Understood:
    """A parse that lacks a file is still the likeliest, so what it lacks is asked for."""
    found: dict[object, _Understood] = {}
    stop: TiepointError | None = None
    settled: float | None = None
    for parse in clause.parses:
        if parse.cost > (clause.parses[0].cost + _FALLING_BACK if settled is None else settled + _NEARLY_AS_LIKELY):
            break
        try:
            understood = _understood(parse.requests, list(before.requests), general, inputs)
            understood = understood._replace(liberty=liberty_with(clause, parse))
            if broken := broken_by(clause.words, understood.asked, before.asked, inputs):
                raise UnfitError(broken[0].text)
            # An area comes with its map, so to ask for that too is no other reading.
            maps = {node["of"] for node in understood.asked if node.operation == "area"}
            found.setdefault(
                tuple(dict.fromkeys(_plain(node) for node in understood.asked if node not in maps)), understood
            )
        except UnfitError:
            continue
        except NeedsInput as error:
            stop = stop or error
        settled = parse.cost if settled is None else settled
    if not found:
        raise stop or UnreadError(clause.words)
    if len(found) > 1:
        readings = ["; ".join(reading_of(node, inputs.names) for node in one.asked) for one in found.values()]
        problem = f'"{quoted(text, clause.words)}" can be read in {len(found)} ways: '
        choices = [text_of(_query(list(one.parts))) for one in found.values()]
        raise NeedsInput(AMBIGUOUS, f"{problem}{listed((f'“{one}”' for one in readings), 'or')}. Which?", None, choices)
    return next(iter(found.values()))


def _plain(node: Any) -> object:
    """The same for two nodes that differ only in the order of their conditions."""
    if not isinstance(node, Node):
        return node
    if node.operation == "over_space" and node["reducer"] == "mean" and node["of"]["reducer"] == "sum":
        return _plain(node["of"].but(of=node.but(of=node["of"]["of"])))  # The mean of totals is the total of means.
    if node.operation == "over_rows" and node["reducer"] == "sum" and node["of"]["operator"] == "+":
        return _plain(node["of"].but(**{side: node.but(of=node["of"][side]) for side in ("left", "right")}))
    if node.operation == "exposure" and isinstance(node["value"], str):
        hit = call("keep", node["parcels"], call("hit", node["parcels"], node["of"]))
        return _plain(call("over_rows", call("column", hit, node["value"]), "sum"))
    if node.operation == "where" and "both" in (node["of"].operation, node["mask"].operation):
        return _plain(call("both", node["of"], node["mask"]))
    if node.operation == "both":
        return frozenset(map(_plain, conjuncts(node)))
    if node.operation in ("area", "exists") and node["within"]:
        return _plain(node.but(of=call("both", node["of"], node["within"]), within=None))
    return node.operation, *((name, _plain(value)) for name, value in node.arguments)


def _query(parts: list[Built]) -> Query:
    asked = list(dict.fromkeys(node for part in parts for node in part.asked))
    given = {node: name for part in parts for name, node in part.beside}
    nodes = list(dict.fromkeys([*asked, *given]))
    if len(nodes) == 1:
        return Query.of(nodes[0])
    outputs: dict[str, Node] = {}
    for node in nodes:
        name = given.get(node) or name_of(node)
        outputs[
            next(one for at in range(len(nodes) + 1) if (one := f"{name}_{at + 1}" if at else name) not in outputs)
        ] = node
    return Query(tuple(outputs.items()))


def name_of(node: Node) -> str:
    layers = [one["name"] for one in node.walk() if one.operation == "layer"]
    measure = node["reducer"] if isinstance(node["reducer"], str) else node.operation
    measure = {"layer": "map", "where": "map", "compare": "whether", "arithmetic": "result"}.get(measure, measure)
    return "_".join(re.findall(r"[a-z0-9]+", f"{measure} {layers[0] if layers else ''}".lower())[:4])
