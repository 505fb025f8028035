"""Diagnosis: plain findings from rules over a run. A healthy run has none."""

from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import replace
from functools import partial

from webtools_gui.analysis.diagnosis import action_rules, ending_rules, model_rules, page_rules, program_rules
from webtools_gui.analysis.diagnosis.cache import remembered
from webtools_gui.analysis.diagnosis.finding import Finding, FindingKind
from webtools_gui.analysis.diagnosis.pending_rules import diagnose_pending
from webtools_gui.model.run import Step
from webtools_gui.model.verdict import Judgement
from webtools_gui.runs.view import RunView

__all__ = ["Finding", "FindingKind", "diagnose", "diagnose_pending"]

_Rule = Callable[[RunView, Sequence[Step]], AsyncIterator[Finding]]


def _once_for_each_step(rule: _Rule) -> _Rule:
    """Cache a rule's findings for each step.

    For a rule that judges each step by itself, and loads much to do so.
    """

    async def judge(view: RunView, step: Step) -> list[Finding]:
        return [finding async for finding in rule(view, [step])]

    async def cached_rule(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
        for step in steps:
            key = (rule, step.number, step.decision.describe(), step.calls, step.activity)
            for finding in await remembered(view, key, partial(judge, view, step)):
                yield finding

    return cached_rule


_RULES = (
    action_rules.loops,
    action_rules.wrong_rows,
    page_rules.blocking_pages,
    model_rules.values_not_on_page,
    ending_rules.unseen_errors,
    ending_rules.refused_forms,
    action_rules.failed_requests,
    action_rules.unanswered_requests,
    program_rules.failed_locators,
    ending_rules.unsent_forms,
    action_rules.failures,
    action_rules.missed_clicks,
    action_rules.actions_without_effect,
    model_rules.replies_without_action,
    _once_for_each_step(model_rules.call_problems),
    program_rules.bad_ending,
    ending_rules.incomplete_runs,
)


async def diagnose(view: RunView) -> list[Finding]:
    """The findings, likeliest causes first. One that holds for several steps is given once."""
    steps = await view.steps()
    found: dict[tuple[FindingKind, str], Finding] = {}
    for rule in _RULES:
        async for finding in rule(view, steps):
            first = found.setdefault((finding.kind, finding.message), finding)
            numbers = tuple(sorted({*first.steps, *finding.steps}))
            found[finding.kind, finding.message] = replace(first, steps=numbers)
    findings = list(found.values())
    findings += [each async for each in ending_rules.claims(view, steps, tuple(findings))]
    # Most long pages are cut, and most runs get by. It is worth saying only beside something that went wrong.
    verdict = view.run.standing_verdict
    has_failed = verdict is not None and verdict.judgement is Judgement.FAILED
    return findings if has_failed or any(each.kind is not FindingKind.PROMPT_CUT for each in findings) else []
