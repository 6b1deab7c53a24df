"""The verifier audits what the executor has just done, records it, and gives the verdict that routes the graph."""

import warnings
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from tiepoint.contracts.audit import AUDITS, Demands, Evidence
from tiepoint.engine import Store
from tiepoint.engine.schedule import tool_behind
from tiepoint.queries import parse
from tiepoint.queries.demands import demands_of
from tiepoint.state import Attempt, Cost, Ending, Finding, Fresh, Inventory, Layer, Outcome, RunState, Stop, Summary
from tiepoint.verifiers.authorship import against_second_route
from tiepoint.verifiers.score import enforced, objections, score

_AUDITS_AT = {"plan": ("plan",), "rehearsal": ("rehearsal",), "pass": ("rehearsal", "pass")}


def verify(state: RunState, store: Store) -> dict[str, Any]:
    fresh = state.fresh
    if fresh is None:
        return {}
    attempts: list[Attempt] = []
    to_repair: dict[str, Finding] = {}
    failures: list[Finding] = []
    crash: Finding | None = None
    blocked, due = set[str](), set(fresh.steps)
    auditor, policy = _Auditor(state, fresh, store), state.request.policy
    may_retry = policy.repairs and state.retries < state.request.budget.retries
    for step in state.plan.steps:
        if blocked.intersection(step.parents):
            blocked.add(step.name)
        elif step.name in due:
            findings = auditor.findings(step.name)
            against = objections(_binding(state, step.name, fresh.look, findings), policy)
            mendable = next((one for one in against if one.repair and may_retry), None)
            grave = [one for one in against if one.fatal or one.family != "statistical"]
            outcome: Outcome = "feasible" if fresh.look == "plan" else "passed"
            if mendable:
                outcome, to_repair[step.name] = "repaired", mendable
            elif grave:
                outcome = "failed"
                failures.append(grave[0])
            elif step.name not in auditor.bound:
                # What the contract foresaw was not enforced, and the step could not be taken.
                outcome, crash = "failed", crash or findings[-1]
            elif against:
                outcome = "doubted"
            if outcome in ("repaired", "failed"):
                blocked.add(step.name)
            attempts.append(auditor.attempt(step.name, outcome, findings))

    update = {"attempts": [*state.attempts, *attempts], "fresh": None}
    if to_repair:
        return {**update, "verdict": "retry", "to_repair": to_repair}
    ending = _ending(state.model_copy(update=update), failures, crash)
    if ending is None:
        return {**update, "verdict": "next"}
    if state.plan.serves != "answer" and not ending.stop:
        return {**update, "verdict": "replan"}
    # Doubt about who read the question or chose the method would stand against the next plan too.
    doubts = [one for one in ending.doubts if one not in state.plan.findings]
    settled = ending.final or not policy.repairs or not (ending.stop or doubts or ending.wishes)
    return {**update, "endings": [*state.endings, ending], "verdict": "done" if settled else "replan"}


def _binding(state: RunState, step: str, look: str, findings: tuple[Finding, ...]) -> list[Finding]:
    """Those of a step's findings that the policy acts on."""
    policy = state.request.policy
    # A rehearsal exists to propose repairs, and is too little to refuse on.
    if look == "rehearsal" and not (policy.repairs and policy.audits_pixels):
        return []
    if look == "pass" and not policy.audits_pixels:
        findings = state.looks("plan")[step].findings
    return enforced(findings, policy)


def _ending(state: RunState, failures: list[Finding], crash: Finding | None) -> Ending | None:
    """How the current plan ended, or None while it has steps to go."""
    plan = len(state.plans) - 1
    if failures:
        cause = failures[0]
        status = "needs_input" if cause.question else "refused"
        text = cause.question.text if cause.question else cause.text
        stop = Stop(status=status, code=cause.code, text=text, question=cause.question)
        return Ending(plan=plan, stop=stop, final=bool(cause.question) or cause.replan == "futile")
    if crash:
        return Ending(plan=plan, stop=Stop(status="failed", code=crash.code, text=crash.text), final=True)
    if state.request.dry_run:
        return Ending(plan=plan)
    judged = state.looks("pass").values()
    if len(judged) < len(state.plan.steps):
        return None
    by_step = [_binding(state, attempt.step, "pass", attempt.findings) for attempt in judged]
    doubts = tuple(one for findings in by_step for one in objections(findings, state.request.policy))
    wishes = tuple(one for findings in by_step for one in findings if one.replan == "wanted")
    return Ending(plan=plan, doubts=doubts, wishes=wishes, final=any(one.replan == "futile" for one in doubts))


def _demands(state: RunState) -> dict[str, Demands]:
    """By step. A program gives one value, which is held to the first that was asked for."""
    if not state.query:
        return {}
    asked = (node for _, node in parse(state.query).outputs)
    return {output.step: demands_of(node) for output, node in zip(state.plan.all_outputs, asked, strict=False)}


def _given(state: RunState) -> set[str]:
    """A threshold that the query fixes is the user's, as one that is set is."""
    is_fixed = state.query and any(node["threshold"] for node in parse(state.query).walk())
    return {*state.stated, *["threshold"] * bool(is_fixed)}


class _Auditor:
    def __init__(self, state: RunState, fresh: Fresh, store: Store) -> None:
        self.state, self.fresh = state, fresh
        self.table, self.bound = state.table, state.bound or {}
        self.planned = state.looks("plan")
        self.audits = [audit for audit in AUDITS if audit.look in _AUDITS_AT[fresh.look]]
        self.result, self.stored, self.given = store.result, store.result_as_saved, _given(state)
        cost, sharing = fresh.cost, len(fresh.steps) or 1
        self.cost = Cost(steps=cost.steps > 0, pixels=cost.pixels // sharing, seconds=cost.seconds / sharing)
        self.of_the_plan: dict[object, Any] = {}
        self.samples, self.of_the_samples = lru_cache(maxsize=24)(store.sample), store.of_the_samples
        self.outputs = {output.step for output in state.plan.all_outputs}
        self.indispensable = _indispensable(self.table, {self.bound[step] for step in self.outputs & self.bound.keys()})
        self.goals, self.demands = state.plan.goals(), _demands(state)
        self.summaries: Mapping[str, Summary] = state.summaries
        if fresh.look == "rehearsal":
            self.summaries = {layer: found for layer in self.table if (found := store.summary(layer))}

    def findings(self, step: str) -> tuple[Finding, ...]:
        """The contract's and the audits'. The last look carries the plan's findings too."""
        state, look = self.state, self.fresh.look
        if step not in self.bound:
            return state.contracts[step]
        layer = self.table[self.bound[step]]
        is_answer = step in self.outputs and state.plan.serves != "program"
        evidence = Evidence(
            layer=layer,
            table=self.table,
            goal=self.goals.get(step),
            demands=self.demands.get(step, Demands()),
            is_compiled=bool(state.plan.outputs),
            is_answer=is_answer,
            indispensable=layer.id in self.indispensable,
            given=self.given,
            area_given=bool(state.request.aoi or state.request.bbox),
            rehearsal=look == "rehearsal",
            summaries=self.summaries,
            results=state.results,
            samples=self.samples,
            stored=self.stored,
            of_the_plan=self.of_the_plan,
            of_the_samples=self.of_the_samples,
            inventory=state.inventory or Inventory(),
        )
        # Samples are full of NaN, and may be nothing else.
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            found = [audit.check.stamp(one) for audit in self.audits if (one := audit.judge(evidence))]
        if look == "rehearsal":
            # A few windows can show what to mend, but not that there is nothing to find.
            return tuple(one for one in found if one.repair or one.score == 1)
        if is_answer and look == "plan":
            found += state.plan.findings
        elif is_answer and state.plan.second_route and (result := self.result(layer.id)):
            found.append(against_second_route(result, state.plan.second_route, layer.is_change))
        return (*(state.contracts[step] if look == "plan" else self.planned[step].findings), *found)

    def attempt(self, step: str, outcome: Outcome, findings: tuple[Finding, ...]) -> Attempt:
        layer, ran = self.bound.get(step), self.fresh.look != "plan"
        return Attempt(
            plan=len(self.state.plans) - 1,
            step=step,
            tool=self.state.plan.step(step).tool,
            look=self.fresh.look,
            layer=layer,
            outcome=outcome,
            findings=findings,
            scores=score(findings, self.state.request.policy),
            summary=self.summaries.get(layer or "") if ran else None,
            result=self.state.results.get(layer or "") if ran else None,
            cost=self.cost,
        )


def _indispensable(table: Mapping[str, Layer], answers: set[str]) -> set[str]:
    """Layers that reach the answer other than through a tool that bridges gaps."""
    found = set(answers)
    for layer in reversed(list(table.values())):
        tool = tool_behind(layer)
        if layer.id in found and not (tool and tool.bridges_gaps):
            found.update(layer.parents)
    return found
