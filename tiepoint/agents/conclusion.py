"""From how the plans ended to the one answer."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from tiepoint.contracts.measured_error import range_in_doubt
from tiepoint.contracts.verdicts import CANNOT_TELL
from tiepoint.contracts.words import amount, number, percent
from tiepoint.engine import Store
from tiepoint.state import (
    Answer,
    Attempt,
    Ending,
    Finding,
    Note,
    Output,
    Plan,
    Range,
    Result,
    Row,
    RunState,
    Step,
    Value,
)
from tiepoint.tools.keyed.cells import WHOLE
from tiepoint.verifiers.score import lowest_of

_OBSERVED = re.compile(r"(?<=\.) [\d.]+% of the area was observed\.$")
_SHARES_OF_GROUND = ("share", "area_as_table")


def best_ending(state: RunState) -> Ending:
    """A value before none, a verified one before a doubtful one, and otherwise the plan that was preferred."""

    def rank(ending: Ending) -> tuple[float, ...]:
        # What a plan found that no other could undo stands above the doubtful values of the others.
        if ending.stop:
            return (1,) if ending.final else (3, ending.stop.status != "failed")
        result = state.looks(plan=ending.plan)[state.plans[ending.plan or 0].answer].result
        unseen = 1 - (result.observed or 0) if result and ending.wishes else 0
        return (2, not ending.final, len(ending.doubts), unseen) if ending.doubts else (0, bool(ending.wishes), unseen)

    valued = [ending for ending in state.endings if not ending.stop]
    asked = [ending for ending in state.endings if ending.stop and ending.stop.question and valued]
    return min((ending for ending in state.endings if ending not in asked), key=rank)


def conclude(state: RunState, store: Store) -> Answer:
    ending = best_ending(state)
    plan = None if ending.plan is None else state.plans[ending.plan]
    path = state.looks(plan=ending.plan) if plan else {}
    findings = [finding for attempt in path.values() for finding in attempt.findings]
    layers = [state.layers[attempt.layer] for attempt in path.values() if attempt.layer]
    assumed = [
        *state.assumed,
        *(note for one in layers for note in one.assumptions),
    ]
    assumed += plan.assumptions if plan else ()
    assumed += state.inventory.notes if state.inventory else ()
    known = Answer(
        status="planned",
        text="",
        run=state.run,
        query=state.query,
        reading=(plan.reading if plan else None) or state.reading,
        method=plan.method or None if plan else None,
        caveats=_distinct([*ending.doubts, *(one for one in findings if one.caveat), *(plan.caveats if plan else ())]),
        repairs=_distinct([*_set_aside(state, ending), *(plan.repairs if plan else ())]),
        assumptions=_distinct(note for note in assumed if not plan or note not in plan.caveats),
        scores=lowest_of(attempt.scores for attempt in path.values()),
    )
    if stop := ending.stop:
        return known.but(status=stop.status, text=stop.text, cause=stop.code, question=stop.question, caveats=[])
    if state.request.dry_run or not plan:
        return known.but(text="The plan is feasible. Nothing was computed.")
    doubts = sorted(ending.doubts, key=lambda finding: (finding.replan != "futile", finding.score or 0))
    if doubts and state.request.strict:
        return known.but(status="refused", text=f"Not verified: {_clause(doubts[0].text)}.", cause=doubts[0].code)
    values = [_value(state, output, plan, path, doubts, store) for output in plan.all_outputs]
    first = values[0]
    return known.but(
        status="answered",
        trust="doubtful" if doubts else "verified",
        text=_together([value.text for value in values]),
        **{name: getattr(first, name) for name in ("value", "unit", "range", "observed", "rows")},
        values=values,
        cause=doubts[0].code if doubts else first.cause,
    )


def _together(texts: list[str]) -> str:
    """How much was observed is said once, where it is the same for all."""
    found = _OBSERVED.search(texts[0])
    if not (found and texts[1:] and all(text.endswith(found[0]) for text in texts)):
        return " ".join(texts)
    return f"{' '.join(text.removesuffix(found[0]) for text in texts)} For each,{found[0]}"


def _value(
    state: RunState, output: Output, plan: Plan, path: dict[str, Attempt], doubts: list[Finding], store: Store
) -> Value:
    """One output, with what stands against the steps that it rests on. A step that no output uses bears on them all."""
    others = {step for other in plan.all_outputs for step in plan.behind(other.step)} - plan.behind(output.step)
    findings = [finding for step, attempt in path.items() if step not in others for finding in attempt.findings]
    own = [doubt for doubt in doubts if doubt in findings or doubt in plan.findings]
    layer = path[output.step].layer or ""
    result = store.result(layer) or Result()
    # A series would otherwise lead with the same thing for each of its dates.
    leading: dict[str, Finding | Note] = {}
    foremost: list[Finding | Note] = [*own[:1], *(one for one in findings if one.leads)]
    for one in (*foremost, *(plan.leading if output == plan.all_outputs[0] else ())):
        leading.setdefault(one.code, one)
    step = plan.step(output.step)
    # Within a mask, the whole is not known where the ground was not seen.
    is_of_a_place = not any("within" in plan.step(parent).inputs for parent in step.parents)
    if result.unit == "%" and step.tool in _SHARES_OF_GROUND and is_of_a_place:
        result = _with_its_whole(result)
    if own and step.tool == "area_as_table":
        result = _with_its_doubts(result, plan.step(step.parents[0]), own, state, path, store)
    reading = output.reading or (None if plan.outputs else state.reading) or state.layers[layer].title
    return Value(
        name=output.name,
        reading=reading,
        text=_sentence(reading, result, list(leading.values()), bool(own), state.decimals),
        value=result.value,
        unit=result.unit,
        range=result.range,
        observed=result.observed,
        trust="doubtful" if own else "verified",
        cause=own[0].code if own else result.cause,
        rows=[_with_keys(row) for row in result.rows],
    )


def _with_its_doubts(
    result: Result, area: Step, doubts: list[Finding], state: RunState, path: dict[str, Attempt], store: Store
) -> Result:
    """Where a map's method has a measured error, a doubt about the map itself widens the range of its area."""
    layers = {step: state.layers[attempt.layer] for step, attempt in path.items() if attempt.layer}
    of_maps = [one for step, layer in layers.items() if layer.means for one in path[step].findings if one in doubts]
    mask, measured = layers.get(str(area.inputs.get("mask"))), store.result(layers[area.name].id)
    if not (of_maps and mask and mask.area_error and measured and result.range and isinstance(result.value, float)):
        return result
    if not result.value:
        # Nothing says how much an empty map may have missed.
        return result if result.range.high else result.but(range=None)
    low, high = range_in_doubt(result.value, min(one.score or 0 for one in of_maps))
    most = result.value * measured.facts["observed_m2"] / measured.facts["best_m2"]
    return result.but(range=Range(low=min(low, result.range.low), high=max(min(high, most), result.range.high)))


def _with_its_whole(result: Result) -> Result:
    """A share is of the ground that was seen, which may be little of the place."""
    if not isinstance(result.value, float) or not result.value or not result.observed or result.observed > WHOLE:
        return result
    whole = f"That is of the observed part, and is {amount(result.value * result.observed, '%')} of the whole."
    return result.but(note=f"{whole} {result.note or ''}".strip())


def _with_keys(row: Row) -> Row:
    """A tool that knows of no keys gives rows with one, which their label holds."""
    if row.columns:
        return row
    key = "zone" if hasattr(row, "feature") else "date" if hasattr(row, "used") else "row"
    return row.model_copy(update={"keys": row.keys or {key: row.label}, "columns": {"value": row.value}})


def _distinct(notes: Iterable[Finding | Note]) -> list[Note]:
    """Without repeats. What holds for many scenes is said for one of them, and counted."""
    by_code: dict[str, dict[str, None]] = {}
    for note in notes:
        by_code.setdefault(note.code, {})[note.text] = None
    merged = []
    for code, texts in by_code.items():
        first, *others = texts
        if (
            others
            and all(SequenceMatcher(None, first, other).ratio() > 0.8 for other in others[:20])
            and len(others) > 1
        ):
            merged.append(Note(code=code, text=f"{first} Likewise for {len(others)} more."))
        else:
            merged += [Note(code=code, text=text) for text in texts]
    return merged


def _set_aside(state: RunState, chosen: Ending) -> list[Note]:
    """Why each plan that was preferred to the chosen one was dropped."""
    earlier = state.endings[: state.endings.index(chosen)]
    own = state.plans[chosen.plan].findings if chosen.plan is not None else ()
    against = ([one.stop] if one.stop else [*one.doubts, *one.wishes] for one in earlier)
    causes = (next((one for one in found if one not in own), found[0]) for found in against)
    return [Note(code=one.code, text=f"An earlier plan was set aside: {_clause(one.text)}.") for one in causes]


def _clause(text: str) -> str:
    """A finding's first sentence, fit to stand inside another."""
    first = re.split(r"(?<=[a-z%)])\. (?=[A-Z])", text)[0].rstrip(".")
    # Names of files, indices and missions keep their capital.
    is_a_word = re.match(r"(?!Landsat|Sentinel)[A-Z][a-z]* [a-z\d]", first)
    return first[0].lower() + first[1:] if is_a_word else first


def _sentence(
    reading: str, result: Result, leading: Sequence[Finding | Note], doubtful: bool, decimals: int | None
) -> str:
    value = result.value
    if decimals is None and result.unit in ("K", "°C", "°F"):
        decimals = 2
    if isinstance(value, float):
        said = amount(value, result.unit, decimals)
        if result.range and result.range.low != result.range.high:
            level = f"{100 * result.facts.get('confidence', 0.95):g}%"
            kind = f"{level} confidence interval" if result.range.kind == "confidence" else "range"
            said += (
                f" ({kind} {number(result.range.low, decimals)} to {amount(result.range.high, result.unit, decimals)})"
            )
    elif value is None and not result.cause and result.rows and result.rows[0].keys:
        said = f"a table of {len(result.rows):,} rows"
    else:
        untold = "cannot tell" if result.cause == CANNOT_TELL else "too close to call"
        said = value if isinstance(value, str) else {True: "yes", False: "no", None: untold}[value]
    but = (", but this is doubtful: " if doubtful else ", but ") + "; and ".join(_clause(one.text) for one in leading)
    text = f"{reading[0].upper()}{reading[1:]}: {said}{but if leading else ''}."
    if result.note:
        text += f" {result.note}"
    if result.observed is not None and not any(one.code == "statistical.little_observed" for one in leading):
        text += f" {percent(result.observed).capitalize()} of the area was observed."
    return text
