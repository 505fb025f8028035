"""One HTML file that shows a run, with its screenshots inside, for a bug ticket."""

import asyncio
import base64
from collections.abc import Iterable
from dataclasses import dataclass

from webtools_gui.exchange.exporters.script import Export, gaps_in
from webtools_gui.exchange.exporters.templating import render_template
from webtools_gui.exchange.reading import require_run
from webtools_gui.exchange.sequences import load_numbered_sequence
from webtools_gui.model.activity import Activity
from webtools_gui.model.model_call import ModelCall, PromptPart
from webtools_gui.model.program import ProgramCall
from webtools_gui.model.run import Run, Step
from webtools_gui.model.sequence import Sequence
from webtools_gui.stores.blobs import load_page, load_value
from webtools_gui.stores.protocol import RunReader

_LONGEST_TEXT = 100_000


@dataclass(frozen=True)
class _Row:
    step: Step
    activity: Activity
    image: str | None
    """A data URL, unless the step before shows the same."""
    columns: list[str]
    texts: dict[str, str]
    """The page, the prompts, the replies and the output, by their titles."""

    @property
    def status(self) -> str:
        return self.step.outcome.status.value if self.step.outcome else "unfinished"


class _Texts:
    """Gives each page and each message of a prompt once, so that a report grows only with what is new."""

    def __init__(self, reader: RunReader, run_id: str) -> None:
        self._reader = reader
        self._run_id = run_id
        self._page: str | None = None
        self._parts: set[PromptPart] = set()
        self._pieces: dict[str, bytes] = {}

    async def of(self, step: Step) -> dict[str, str]:
        texts = {}
        for number, digest in enumerate(step.calls, 1):
            call = await load_value(self._reader, self._run_id, digest, ModelCall, self._pieces)
            new = [part for part in call.prompt.parts if part not in self._parts]
            self._parts.update(new)
            which = f" {number}" if len(step.calls) > 1 else ""
            title = f"Prompt{which}" + (
                ", without what earlier ones had" if len(new) < len(call.prompt.parts) else ""
            )
            texts[title] = "\n\n".join(f"[{part.name}]\n{part.text}" for part in new)
            texts[f"Reply{which}"] = "\n".join(filter(None, (call.answer or call.reply, call.error)))
        if (page := step.after or step.before) and page.content != self._page:
            self._page = page.content
            texts["Page text"] = (await load_page(self._reader, self._run_id, page)).content
        if step.program:
            texts["Output"] = (await load_value(self._reader, self._run_id, step.program, ProgramCall)).output
        return {title: _cut(text) for title, text in texts.items() if text}


def _cut(text: str) -> str:
    left_out = len(text) - _LONGEST_TEXT
    return f"{text[:_LONGEST_TEXT]}\n[{left_out:,} more characters are in the run]" if left_out > 0 else text


async def export_report(reader: RunReader, run_id: str) -> str:
    """Return a run's HTML report.

    Every step, the failed ones too. The report has no script, and loads nothing.
    """
    run = await require_run(reader, run_id)
    rows, shown, texts = [], None, _Texts(reader, run_id)
    gaps = gaps_in(await load_numbered_sequence(reader, run_id))
    for step in await reader.load_steps(run_id):
        page = step.after or step.before
        digest = page.screenshot if page else None
        is_repeat = digest == shown and step.outcome is not None and step.outcome.ok
        image = _data_url(await reader.load_blob(run_id, digest)) if digest and not is_repeat else None
        shown = digest
        activity = await load_value(reader, run_id, step.activity, Activity) if step.activity else Activity()
        records = step.outcome.records if step.outcome else ()
        columns = list(dict.fromkeys(key for record in records for key in record))
        rows.append(_Row(step, activity, image, columns, await texts.of(step)))
    return await asyncio.to_thread(_render, run.name or run.goal, run, rows, (), gaps)


def sequence_report(sequence: Sequence) -> Export:
    """Return a sequence's HTML report. A sequence has not run, so its report is a list of steps."""
    return Export(_render(sequence.title, None, [], sequence.enabled, gaps_in(sequence)))


def _render(
    title: str, run: Run | None, rows: list[_Row], planned: Iterable[object], gaps: Iterable[object]
) -> str:
    failed = [row.step for row in rows if row.step.outcome and row.step.outcome.status == "failed"]
    return render_template(
        "report.html.jinja",
        title=title or "WebTools report",
        run=run,
        rows=rows,
        failed=failed,
        planned=planned,
        gaps=gaps,
    )


def _data_url(image: bytes) -> str:
    kind = "png" if image.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"
