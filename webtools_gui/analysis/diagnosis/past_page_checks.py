"""Trying each failed locator again on its rebuilt page. Unlike the rules, this needs a browser."""

from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from functools import partial

from webtools_gui.analysis.diagnosis.cache import remembered
from webtools_gui.analysis.diagnosis.finding import Detail, Finding, FindingKind
from webtools_gui.analysis.past_locators import PYTHON, TYPESCRIPT, PastMatch, past_match
from webtools_gui.analysis.past_pages import past_page
from webtools_gui.browser.launch.factory import Browser, BrowserSessionFactory
from webtools_gui.browser.live.inspector import try_locator
from webtools_gui.browser.session import BrowserSession
from webtools_gui.exchange.exporters.snippets import snippets_of
from webtools_gui.model.decision import Act
from webtools_gui.model.errors import FailureKind, WebToolsError
from webtools_gui.model.run import Step
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.model.text import counted
from webtools_gui.runs.view import RunView

_KINDS = (FindingKind.NO_MATCH, FindingKind.SEVERAL_MATCHES, FindingKind.FAILED_STEP)
_CAUSES = (FailureKind.NOT_FOUND, FailureKind.AMBIGUOUS, FailureKind.REFUSED, FailureKind.TIMEOUT)
_MOST_PAGES = 10
_MOST_MATCHES = 20


async def with_past_pages(view: RunView, findings: Sequence[Finding]) -> list[Finding]:
    """Return the findings with what their pages show. One whose page cannot be rebuilt stays as it is."""
    checked, pages_left = list(findings), _MOST_PAGES
    async with AsyncExitStack() as closing:
        browser: Browser | None = None

        async def check(finding: Finding, step: Step, locator: str, language: str) -> Finding:
            nonlocal browser
            assert step.after
            browser = browser or await closing.enter_async_context(BrowserSessionFactory().create())
            async with past_page(browser, view, step.after) as session:
                return await _checked(finding, session, await view.snapshot(step.after), locator, language)

        for at, finding in enumerate(findings):
            if finding.kind not in _KINDS or not (pages_left and finding.steps[0]):
                continue
            step = await view.step(finding.steps[0])
            with suppress(WebToolsError):
                if step.after and step.after.dom and (failed := await _failed_locator(view, step)):
                    pages_left -= 1
                    key = with_past_pages, finding, step.after.dom
                    checked[at] = await remembered(view, key, partial(check, finding, step, *failed))
    return checked


async def _failed_locator(view: RunView, step: Step) -> tuple[str, str] | None:
    """Return it as code, with the language of the program."""
    if (call := await view.program_call(step)) and call.locator:
        is_script = call.file.endswith(("js", "ts", "jsx", "tsx")) or call.locator.startswith("getBy")
        return call.locator, TYPESCRIPT if is_script else PYTHON
    target = step.decision.operation.target if isinstance(step.decision, Act) else None
    if target and target.locators and step.outcome and step.outcome.error_kind in _CAUSES:
        return snippets_of(target, PYTHON)[0], PYTHON
    return None


async def _checked(
    finding: Finding, session: BrowserSession, recorded: Snapshot, locator: str, language: str
) -> Finding:
    if (found := await try_locator(session, locator)) is None:
        return finding
    is_skipped, found = bool(found.skipped), found.skipped or found
    count, nodes = (found.count, found.nodes) if found.count else (found.in_frames, found.framed)
    described = [await past_match(session, recorded, node, language) for node in nodes[:_MOST_MATCHES]]
    if not (matches := [each for each in described if each]):
        is_near = finding.kind is FindingKind.NO_MATCH and finding.element and not count
        near = await past_match(session, recorded, finding.element or 0, language) if is_near else None
        offered = (
            [Detail("A locator for the nearest element:", near.locators[0])] if near and near.locators else []
        )
        return replace(finding, details=tuple(offered))
    details = [_detail_of(each, is_skipped=is_skipped) for each in matches]
    details += [Detail(f"And {count - len(matches):,} more.")] if count > len(matches) else []
    if finding.kind is FindingKind.NO_MATCH:
        # What is really there says more than the element that only looks most like it.
        said = _whereabouts(matches, count, is_framed=not found.count, is_skipped=is_skipped)
        finding = replace(finding, message=f"{finding.lead} {said}", element=matches[0].seen.node.index)
    elif finding.kind is FindingKind.SEVERAL_MATCHES and count > 1:
        said = f"The page after the step has {count:,}."
        finding = replace(finding, message=f"{finding.lead} {said}")
    return replace(finding, details=tuple(details))


def _whereabouts(matches: list[PastMatch], count: int, *, is_framed: bool, is_skipped: bool) -> str:
    there = "The element is there" if count == 1 else f"{counted(count, 'such element')} are there"
    where = ["inside a frame"] if is_framed else []
    if all(each.is_hidden for each in matches):
        places = {each.seen.closed_part for each in matches}
        where.append(f"hidden inside {place}" if len(places) == 1 and (place := places.pop()) else "hidden")
    elif is_skipped:
        where.append("hidden from locators by role")
    if where:
        return f"{there}, but {' and '.join(where)}."
    return f"The page after the step has {counted(count, 'element')} for it, which may have come too late."


def _detail_of(match: PastMatch, *, is_skipped: bool) -> Detail:
    seen = match.seen
    words = [f"[{seen.node.index}] " if seen.node.index else "", seen.node.label]
    words += [f" in {seen.context}"] if seen.context else []
    words += [f" in the frame {seen.target.frames[-1]}"] if seen.target.frames else []
    reasons = [seen.why] if seen.standing in ("hidden", "covered") else list(seen.obstacles)
    reasons += (
        ["It has aria-hidden, or lies in something that has."] if is_skipped and seen.is_aria_hidden else []
    )
    reasons += [f"{seen.opener} controls that."] if seen.opener else []
    return Detail(" ".join([f"{''.join(words)}.", *reasons]), match.locators[0] if match.locators else "")
