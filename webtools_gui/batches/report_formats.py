"""A batch's report as text, JUnit XML and HTML."""

import base64
import re
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from jinja2 import Environment, StrictUndefined

from webtools_gui.analysis.diff import Cause
from webtools_gui.batches.comparing import compare_batches, model_pairs
from webtools_gui.batches.failures.grouping import FailureGroup
from webtools_gui.batches.report import BatchReport, TaskReport
from webtools_gui.browser.addresses import BLANK
from webtools_gui.installation import as_typed
from webtools_gui.model.text import shorten
from webtools_gui.model.verdict import Judgement
from webtools_gui.runs.view import RunView
from webtools_gui.stores.protocol import RunReader

_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_MOST_PICTURES = 40


def as_summary(report: BatchReport) -> str:
    lines = [f"Batch {report.id}", *filter(None, [report.stopped_by])]
    for task in report.tasks:
        lines += [
            "",
            f"{task.task.label}: {task.describe()}",
            *([f"  {task.figures()}"] if task.runs else []),
        ]
        for group in task.groups:
            lines.append(f"  {group.count} × {group.title}{_where(group)}")
            lines.append(f"      {group.evidence}")
            lines += [f"      {as_typed('webtools', 'diff', *group.pair)}"] if group.pair else []
        lines += [f"  {count} broke (not counted): {why}" for why, count in _broken_reasons(task)]
    return "\n".join([*lines, *([""] if model_pairs(report) else []), *_comparisons(report)])


def as_junit(report: BatchReport) -> bytes:
    """A suite for each task, and a case for each attempt."""

    def add(parent: ElementTree.Element, tag: str, **given: object) -> ElementTree.Element:
        return ElementTree.SubElement(
            parent, tag, {key: _NOT_IN_XML.sub("", str(value)) for key, value in given.items()}
        )

    root = ElementTree.Element("testsuites", name=_NOT_IN_XML.sub("", report.id))
    for task in report.tasks:
        counts = {"tests": len(task.attempts), "failures": task.runs - task.passed, "errors": task.broken}
        suite = add(
            root,
            "testsuite",
            name=task.task.label,
            skipped=len(task.attempts) - task.runs - task.broken,
            **counts,
        )
        causes = {run_id: group for group in task.groups for run_id in group.run_ids}
        for number, each in enumerate(task.attempts, 1):
            seconds = f"{each.verdict.seconds if each.verdict else 0:.3f}"
            case = add(suite, "testcase", classname=task.task.label, name=f"attempt {number}", time=seconds)
            if each.verdict is None:
                add(case, "skipped", message=report.stopped_by or "It has not run")
            elif each.judgement is not Judgement.PASSED:
                tag = "failure" if each.judgement is Judgement.FAILED else "error"
                group = causes.get(each.run_id)
                said = add(case, tag, message=group.title if group else each.verdict.reason)
                evidence = f"Evidence: {group.evidence}\n" if group else ""
                said.text = _NOT_IN_XML.sub("", f"{each.verdict.reason}\n{evidence}Run {each.run_id}")
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


async def as_html(report: BatchReport, store: RunReader) -> str:
    """Return one file, with the page at which each group's cause shows."""
    groups = [group for task in report.tasks for group in task.groups]
    pictures = {group.run_ids[0]: await _pictures_of(group, store) for group in groups[:_MOST_PICTURES]}
    template = Path(__file__).with_name("report.html.jinja").read_text("utf-8")
    page = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True).from_string(template)
    return page.render(
        report=report, pictures=pictures, breakages=_broken_reasons, comparisons=_comparisons(report)
    )


async def _pictures_of(group: FailureGroup, store: RunReader) -> dict[str, str]:
    """A page that differs may be the one that the step found or the one that it left, so both are shown."""
    before, after = dict[str, str](), dict[str, str]()
    for caption, run_id in (
        ("A run that failed", group.run_ids[0]),
        ("A run that passed", group.pair and group.pair[0]),
    ):
        if run_id and len(view := await RunView.open(store, run_id)):
            step = await view.step(max(1, min(group.step, len(view))))
            found = step.before if group.differed is Cause.PAGE or not step.after else None
            for pictures, moment, page in ((before, "before", found), (after, "after", step.after)):
                if page and page.url != BLANK and (picture := await view.screenshot(page)):
                    pictures[f"{caption}, {moment} step {step.number}"] = base64.b64encode(picture).decode()
    return before | after


def _where(group: FailureGroup) -> str:
    """Describe where a group failed.

    With no passing run to hold it against, nothing can be said to differ.
    """
    if group.pair and group.differed:
        return f" (step {group.step}, the {group.differed})"
    return f" (step {group.step})" if group.step else ""


def _broken_reasons(task: TaskReport) -> list[tuple[str, int]]:
    return Counter(
        shorten(each.verdict.reason, 200) for each in task.having(Judgement.BROKEN) if each.verdict
    ).most_common(5)


def _comparisons(report: BatchReport) -> list[str]:
    return [each.describe() for each in compare_batches(report)] if model_pairs(report) else []
