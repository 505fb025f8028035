"""`webtools show`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from webtools_gui.cli.common import (
    WRONG_CALL,
    JsonOption,
    StoreOption,
    fail,
    opened_run,
    print_result,
    require_writable,
    run_command,
)
from webtools_gui.cli.diff import RunName
from webtools_gui.model.batch import BatchHeader
from webtools_gui.model.decision import describe_with_values
from webtools_gui.model.text import counted, shorten

if TYPE_CHECKING:
    from webtools_gui.runs.view import RunView

_LONGEST = 300
_MOST_MATCHES = 20
_PartName = Literal["page", "elements", "changes", "prompt", "reply", "console", "network", "output", "code"]


def show(
    run: RunName,
    step: Annotated[int | None, typer.Option(metavar="N", min=1, help="Print this step.")] = None,
    before: Annotated[bool, typer.Option("--before", help="With --step, take the page before it.")] = False,
    part: Annotated[_PartName | None, typer.Option(help="With --step, print all of this part.")] = None,
    screenshot: Annotated[
        Path | None, typer.Option(metavar="OUT.png", dir_okay=False, help="With --step, save its picture.")
    ] = None,
    locator: Annotated[
        str | None, typer.Option(metavar="TEXT", help="With --step, list what this matches on its page.")
    ] = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a run, one of its steps, or a batch."""
    if step is None and (before or part or screenshot or locator):
        fail("--before, --part, --screenshot and --locator go with --step", WRONG_CALL)
    require_writable(screenshot)

    async def answer() -> str:
        async with opened_run(run, store) as view:
            if step and step > len(view):
                fail(f"There is no step {step}: the run has {counted(len(view), 'step')}", WRONG_CALL)
            if step and locator:
                return await _matches(view, step, locator, is_before=before, as_json=as_json)
            if step:
                return await _step(view, step, part, screenshot, is_before=before, as_json=as_json)
            return await (
                _batch(view, as_json) if isinstance(view.run, BatchHeader) else _run(view, run, as_json)
            )

    print_result(run_command(answer()))


async def _batch(view: "RunView", as_json: bool) -> str:
    from webtools_gui.batches import report_formats
    from webtools_gui.batches.report import read_batch

    report = await read_batch(view.reader, view.run.id)
    return json.dumps(report.as_json(), indent=2) if as_json else report_formats.as_summary(report)


async def _run(view: "RunView", name: str, as_json: bool) -> str:
    from webtools_gui.analysis.diagnosis import diagnose
    from webtools_gui.analysis.diagnosis.past_page_checks import with_past_pages
    from webtools_gui.analysis.outcomes import verdict_in_words
    from webtools_gui.analysis.step_parts import status_of
    from webtools_gui.turns.transcript import read_transcript

    run, transcript = view.run, await read_transcript(view)
    members = [member for each in run.members if (member := await view.reader.load_run(each))]
    facts: dict[str, Any] = {
        "id": run.id,
        "title": run.title,
        "verdict": verdict_in_words(run),
        "warnings": run.warnings,
        "answer": transcript.answer,
        "claims_success": transcript.claims_success,
        "runs": [
            {
                "name": name + each.id.removeprefix(run.id),
                "title": each.title,
                "steps": each.steps,
                "verdict": verdict_in_words(each),
            }
            for each in members
        ],
        "steps": [
            {
                "step": each.number,
                "status": status_of(each),
                "action": describe_with_values(each.decision),
                "error": each.outcome and each.outcome.error,
                "url": page.url if (page := each.after or each.before) else None,
            }
            async for each in view.scan()
        ],
        "findings": [
            {
                "kind": each.kind,
                "steps": each.steps,
                "message": each.message,
                "details": [*map(asdict, each.details)],
            }
            for each in ([] if members else await with_past_pages(view, await diagnose(view)))
        ],
    }
    return json.dumps(facts, indent=2, ensure_ascii=False) if as_json else "\n".join(_lines_of(facts))


def _lines_of(facts: dict[str, Any]) -> list[str]:
    lines = [shorten(f"{facts['title']} ({facts['verdict']})", _LONGEST)]
    lines += [f"Warning: {shorten(each, 2 * _LONGEST)}" for each in facts["warnings"]]
    if runs := facts["runs"]:
        said = (
            f"{each['name']} {each['title']}: {counted(each['steps'], 'step')} ({each['verdict']})"
            for each in runs
        )
        return [*lines, *(shorten(each, _LONGEST) for each in said)]
    lines += [
        f"{each['step']:>4}  {each['status']:<8}{shorten(each['action'], _LONGEST)}"
        for each in facts["steps"]
    ]
    if facts["answer"] is not None:
        claim = {True: " (it claims success)", False: " (it reports failure)", None: ""}[
            facts["claims_success"]
        ]
        lines += ["", f"Its answer{claim}: {shorten(facts['answer'], 2 * _LONGEST)}"]
    nothing = "cannot tell, as the record is incomplete" if facts["warnings"] else "finds nothing wrong"
    lines += ["", "Diagnosis" if facts["findings"] else f"Diagnosis {nothing}."]
    for each in facts["findings"]:
        where = f"Step {each['steps'][0]}: " if each["steps"][0] else ""
        lines.append(f"  {where}{shorten(each['message'], 2 * _LONGEST)}")
        for seen in each["details"]:
            lines.append(f"    {shorten(seen['text'], 2 * _LONGEST)}")
            lines += [f"      {seen['locator']}"] if seen["locator"] else []
    return lines


async def _step(
    view: "RunView", number: int, part: str | None, screenshot: Path | None, *, is_before: bool, as_json: bool
) -> str:
    from webtools_gui.analysis.step_parts import Part, StepParts, status_of

    parts = StepParts(view, step := await view.step(number), is_before=is_before)
    if screenshot:
        if not (jpeg := parts.page and await view.screenshot(parts.page)):
            fail(f"Step {number} has no screenshot of that page")
        _save_picture(jpeg, screenshot)
    if as_json:
        facts = {"step": number, "status": status_of(step), "action": describe_with_values(step.decision)}
        outcome = step.outcome.model_dump(mode="json", include={"error", "notices"}) if step.outcome else {}
        texts = {each.value: await parts.text_of(each) for each in ([Part(part)] if part else Part)}
        return json.dumps(facts | outcome | texts, indent=2, ensure_ascii=False)
    return (
        (await parts.text_of(Part(part)) or f"Step {number} has no {part}.")
        if part
        else await parts.summary()
    )


async def _matches(view: "RunView", number: int, locator: str, *, is_before: bool, as_json: bool) -> str:
    from webtools_gui.analysis.past_locators import past_match
    from webtools_gui.analysis.past_pages import NOT_KEPT, past_page
    from webtools_gui.analysis.step_parts import StepParts
    from webtools_gui.browser.launch.factory import BrowserSessionFactory
    from webtools_gui.browser.live.inspector import try_locator
    from webtools_gui.browser.live.locator_text import LocatorTextError

    if not ((page := StepParts(view, await view.step(number), is_before=is_before).page) and page.dom):
        fail(NOT_KEPT)
    recorded, matches = await view.snapshot(page), list[dict[str, Any]]()
    async with BrowserSessionFactory().create() as browser, past_page(browser, view, page) as session:
        try:
            found = await try_locator(session, locator)
        except LocatorTextError as error:
            fail(str(error), WRONG_CALL)
        if found is None:
            fail("The rebuilt page does not answer")
        listed = found.skipped or found
        for node in (listed.nodes or listed.framed)[:_MOST_MATCHES]:
            if match := await past_match(session, recorded, node):
                index = match.seen.node.index
                about = {"element": node.label, "index": index, "hidden": match.is_hidden}
                matches.append(about | {"why": "" if index else match.seen.why, "locators": match.locators})
    if as_json:
        return json.dumps(
            {"count": found.count, "in_frames": found.in_frames, "matches": matches},
            indent=2,
            ensure_ascii=False,
        )
    lines = [
        counted(found.count, "element") + (f", and {found.in_frames} in frames" if found.in_frames else "")
    ]
    lines[0] += ". It passes over these, which are hidden:" if found.skipped and matches else ""
    for each in matches:
        lines += [
            f"{each['element']} {each['why']}".rstrip(),
            *(f"    {line}" for line in each["locators"][:2]),
        ]
    return "\n".join(lines)


def _save_picture(picture: bytes, path: Path) -> None:
    import io

    from PIL import Image

    from webtools_gui.exchange.reading import naming_file
    from webtools_gui.files import replacing

    with naming_file(path, "write"), replacing(path) as file:
        Image.open(io.BytesIO(picture)).save(
            file, "JPEG" if path.suffix.lower() in (".jpg", ".jpeg") else "PNG"
        )
