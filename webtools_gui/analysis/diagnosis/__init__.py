"""Diagnosis: plain findings from rules over a run. A healthy run has none."""

from collections import defaultdict

from webtools_gui.analysis.diagnosis import action_rules, model_rules, page_rules, program_rules
from webtools_gui.analysis.diagnosis.finding import Finding, FindingKind
from webtools_gui.runs.view import RunView

__all__ = ["Finding", "FindingKind", "diagnose"]

_RULES = (
    action_rules.loops,
    action_rules.wrong_twins,
    page_rules.walls,
    model_rules.values_not_on_page,
    action_rules.failed_requests,
    program_rules.failed_locators,
    action_rules.failures,
    action_rules.stray_points,
    action_rules.idle_actions,
    model_rules.troubled_calls,
    program_rules.bad_ending,
)


async def diagnose(view: RunView) -> list[Finding]:
    """The findings, likeliest causes first. One that holds for several steps is given once."""
    steps = await view.steps()
    found: defaultdict[tuple[FindingKind, str], set[int]] = defaultdict(set)
    for rule in _RULES:
        async for finding in rule(view, steps):
            found[finding.kind, finding.message].update(finding.steps)
    return [Finding(kind, message, tuple(sorted(numbers))) for (kind, message), numbers in found.items()]
