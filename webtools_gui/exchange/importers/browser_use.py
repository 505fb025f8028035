"""The history file of browser-use, as a run to inspect and a sequence to replay."""

import base64
import json
import re
import struct
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import Field, ValidationError

from webtools_gui.exchange.importers.browser_use_actions import (
    ActionArguments,
    InteractedElement,
    ListedTab,
    operations_of,
    respell_secrets,
    split_action,
    with_words,
)
from webtools_gui.exchange.importers.common import (
    ImportedModel,
    ImportedRun,
    UnsupportedStepError,
    is_internal_page,
)
from webtools_gui.exchange.reading import check_count
from webtools_gui.exchange.sequences import sequence_of
from webtools_gui.model.base import fold
from webtools_gui.model.decision import Act, Decision, Extract, Stop
from webtools_gui.model.doings import failed_last_action
from webtools_gui.model.errors import FileFormatError
from webtools_gui.model.model_call import ModelCall, Prompt, PromptPart, Usage
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.run import Outcome, PageRef, Run, Source, Step, StepStatus, StopReason
from webtools_gui.model.sequence import Origin, Sequence
from webtools_gui.model.snapshot import Effect, Snapshot
from webtools_gui.model.text import estimate_tokens, explain, shorten
from webtools_gui.redaction.finding import secrets_in_text
from webtools_gui.redaction.masker import map_text
from webtools_gui.redaction.sequences import TypedPasswords

_INTERRUPTED = re.compile(r"(Something new appeared|Element index changed) after action")
_NO_ELEMENT = re.compile(r"Element index \d+ not available")
"""browser-use tells its model so as a result, and not as an error."""
_PLACEHOLDER = BrowserOperation(type=OperationType.SNAPSHOT)
"""Stands in the run for an action that has no counterpart."""

_Time = Annotated[float, Field(ge=0, le=1e11)]


class _Thoughts(ImportedModel):
    next_goal: str = ""
    memory: str = ""
    evaluation_previous_goal: str = ""


class _Output(_Thoughts):
    thinking: str = ""
    current_state: _Thoughts | None = None
    action: list[dict[str, Any]] = Field(default_factory=list)


class _Result(ImportedModel):
    error: str = ""
    extracted_content: str = ""
    success: bool | None = None


class _State(ImportedModel):
    url: str = ""
    title: str = ""
    tabs: list[ListedTab] = Field(default_factory=list)
    screenshot: str = ""
    interacted_element: list[InteractedElement | None] = Field(default_factory=list)


class _Metadata(ImportedModel):
    step_start_time: _Time = 0
    step_end_time: _Time = 0
    input_tokens: int = 0


class _Item(ImportedModel):
    model_output: _Output = _Output()
    result: list[_Result] = Field(default_factory=list)
    state: _State = _State()
    metadata: _Metadata = _Metadata()
    state_message: str = ""
    """What the model was sent. Earlier releases did not keep it."""


class _History(ImportedModel):
    history: list[Any]


def read_browser_use_history(
    data: Any, run_id: str, saved_at: datetime | None = None
) -> tuple[ImportedRun, Sequence, list[str]]:
    """The run, its sequence, and a line for each action that the sequence does not repeat.

    A history with no times is dated `saved_at`.
    """
    entries = _History.read(data, "browser-use history").history
    check_count(entries)
    items = [_Item.read(entry, f"Step {number}") for number, entry in enumerate(entries, 1)]
    if items and not any(item.model_fields_set & {"model_output", "result"} for item in items):
        raise FileFormatError("Its history is not browser-use's: no step has a model_output or a result")
    starts = [item.metadata.step_start_time for item in items]
    began = (
        datetime.fromtimestamp(min(filter(None, starts)), UTC)
        if any(starts)
        else saved_at or datetime.now(UTC)
    )
    # Only the sequence may hold a password, which is known once it is built. The run is then built masked.
    first = _Importer(items, run_id, began, TypedPasswords(Sequence()))
    lines = dict.fromkeys(line for item in items for line in item.state_message.split("\n"))
    request = next((item.state_message for item in items if item.state_message), "").partition("</user_")[0]
    shown = [*secrets_in_text(request, is_instruction=True), *secrets_in_text("\n".join(lines))]
    sequence = sequence_of(first.imported.run, first.imported.steps)
    passwords = TypedPasswords(sequence, shown)
    masked = _Importer(items, run_id, began, passwords) if passwords else first
    return masked.imported, sequence, masked.warnings


class _Importer:
    def __init__(self, items: list[_Item], run_id: str, began: datetime, passwords: TypedPasswords) -> None:
        self.imported = ImportedRun(Run(id=run_id, source=Source.OUTSIDE))
        self.warnings: list[str] = []
        self._passwords = passwords
        self._time = began
        self._failure = _failure_of(items[-1]) if items else None
        pages = [self._store_page(item.state) for item in items]
        for number, item in enumerate(items, 1):
            following = items[number] if number < len(items) else item
            self._add_item(item, number, pages[number - 1], pages[number : number + 1], following)
        self._finish_header()

    def _add_item(
        self, item: _Item, in_file: int, before: PageRef, after: list[PageRef], following: _Item
    ) -> None:
        turns = self._steps_with_dialogs(item, in_file)
        last_done = max((i for i, (_, outcome) in enumerate(turns) if outcome.ok), default=len(turns) - 1)
        time = item.metadata
        if time.step_start_time:
            self._time = datetime.fromtimestamp(time.step_start_time, UTC)
        for position, (decision, outcome) in enumerate(turns):
            ends_item = position == last_done
            if ends_item:
                duration = max(time.step_end_time - time.step_start_time, 0) * 1000
                effects = _effects(decision, item.state, following.state)
                outcome = outcome.model_copy(update={"duration_ms": duration, "effects": effects})
            outcome = outcome.with_notices(f"Step {in_file} of the file")
            self.imported.in_file[len(self.imported.steps) + 1] = in_file
            self.imported.steps.append(
                Step(
                    number=len(self.imported.steps) + 1,
                    source=Source.OUTSIDE,
                    decision=decision,
                    started_at=self._time,
                    before=after[0] if after and position > last_done else before,
                    after=after[0] if after and position >= last_done else before,
                    outcome=outcome,
                    usage=Usage(input_tokens=0 if position else time.input_tokens),
                    calls=() if position else self._store_call(item),
                )
            )
        check_count(self.imported.steps)

    def _store_call(self, item: _Item) -> tuple[str, ...]:
        """The file has the page that the model was sent and its reply, but not the request."""
        if not (item.state_message or item.model_output.action):
            return ()
        sent = self._text(item.state_message)
        parts = (PromptPart(name="user", text=sent, tokens=estimate_tokens(sent)),) if sent else ()
        said = item.model_output.model_dump(exclude_defaults=True)
        said = map_text(said, lambda text: self._passwords.mask_typed(respell_secrets(text)))
        answer = json.dumps(said, ensure_ascii=False) if said else ""
        call = ModelCall(
            prompt=Prompt(parts=parts), answer=answer, usage=Usage(input_tokens=item.metadata.input_tokens)
        )
        return (self.imported.blobs.add(call.model_dump_json().encode()),)

    def _steps_with_dialogs(self, item: _Item, in_file: int) -> list[tuple[Decision, Outcome]]:
        """A decision and an outcome for each action that the model chose in one step."""
        thoughts = item.model_output.current_state or item.model_output
        reason = self._text(thoughts.next_goal or thoughts.memory)
        notes = {"Evaluation": thoughts.evaluation_previous_goal, "Memory": thoughts.memory}
        notes["Thinking"] = item.model_output.thinking
        notices = tuple(f"{name}: {self._text(text)}" for name, text in notes.items() if text)
        first = len(self.imported.steps) + 1
        if not item.model_output.action:
            error = self._text(next((r.error for r in item.result if r.error), "The model chose no action"))
            self.warnings.append(f"{Origin(first, in_file).name()} was left out: the model chose no action")
            return [
                (
                    Act(operation=_PLACEHOLDER, stands_for="No action"),
                    Outcome(status=StepStatus.FAILED, error=error),
                )
            ]
        turns: list[tuple[Decision, Outcome]] = []
        for position, action in enumerate(item.model_output.action):
            name, given = split_action(action)
            where = Origin(first + len(turns), in_file).name(shorten(name, 40))
            outcome = self._outcome_of(item, position, turns)
            try:
                decisions = self._decisions_of(
                    name, ActionArguments.read(given, where), item, position, reason
                )
            except UnsupportedStepError as error:
                if outcome.status is not StepStatus.FAILED:
                    outcome = Outcome(status=StepStatus.SKIPPED, error=str(error))
                decisions = [Act(operation=_PLACEHOLDER, reason=reason, stands_for=shorten(name, 40))]
            except ValidationError as error:
                raise FileFormatError(f"{where}: {explain(error)}") from None
            if not outcome.ok:
                self.warnings.append(f"{where} was left out: {shorten(outcome.error or '', 200)}")
            for decision in decisions:
                records = decision.records if isinstance(decision, Extract) else ()
                if isinstance(decision, Extract) and outcome.ok:
                    self.warnings.append(f"{where} cannot be repeated: a model read the page")
                turns.append((decision, outcome.model_copy(update={"notices": notices, "records": records})))
                notices = ()
            check_count(turns)
        return turns

    def _decisions_of(
        self, name: str, given: ActionArguments, item: _Item, position: int, reason: str
    ) -> list[Decision]:
        if fold(name) == "done":
            return [Stop(reason=self._text(given.text or "") or reason)]
        if fold(name) in ("extract", "extractcontent", "extractstructureddata"):
            found = [result.extracted_content for result in item.result[position : position + 1]]
            records = tuple({"content": self._text(text)} for text in found if text)
            return [Extract(records=records, reason=self._text(given.query or given.goal) or reason)]
        element = next(iter(item.state.interacted_element[position : position + 1]), None)
        if element:
            told = "".join(result.extracted_content for result in item.result[position : position + 1])
            element = with_words(element, told, item.state_message, given.index)
        operations = operations_of(name, given, element, item.state.tabs)
        return [Act(operation=self._passwords.mask_operation(each), reason=reason) for each in operations]

    def _outcome_of(self, item: _Item, position: int, earlier: list[tuple[Decision, Outcome]]) -> Outcome:
        """browser-use drops the rest of a step's actions when one fails or changes the page."""
        if position < len(item.result):
            result = item.result[position]
            if result.error or _NO_ELEMENT.match(result.extracted_content):
                error = self._text(result.error or result.extracted_content)
                return Outcome(status=StepStatus.FAILED, error=error)
            ran = not _INTERRUPTED.match(result.extracted_content)
        else:
            ran = not item.result or not earlier or (earlier[-1][1].ok and _stays_on_page(earlier[-1][0]))
        return Outcome() if ran else Outcome(status=StepStatus.SKIPPED, error="browser-use did not run it")

    def _store_page(self, state: _State) -> PageRef:
        """Store a step's page. `screenshot_path` names a file on the author's machine, and is never read."""
        try:
            image = base64.b64decode(state.screenshot)
        except ValueError:
            image = b""
        is_png = image.startswith(b"\x89PNG") and len(image) >= 24
        snapshot = Snapshot(
            url="about:blank" if is_internal_page(state.url) else self._text(state.url),
            title=self._text(state.title),
            screenshot=state.screenshot if image else None,
            viewport=struct.unpack(">II", image[16:24]) if is_png else (0, 0),
        )
        return self.imported.blobs.add_page(snapshot)

    def _finish_header(self) -> None:
        steps = self.imported.steps
        header: dict[str, object] = {
            "steps": len(steps),
            "records": sum(len(step.outcome.records) for step in steps if step.outcome),
            "failed_step": failed_last_action(steps),
            "usage": sum((step.usage for step in steps), Usage()),
        }
        if steps:
            header |= {"created_at": steps[0].started_at, "updated_at": steps[-1].started_at}
            header["error"] = self._failure
            header["stop_reason"] = StopReason.STOPPED if isinstance(steps[-1].decision, Stop) else None
        self.imported.run = self.imported.run.model_copy(update=header)

    def _text(self, text: str) -> str:
        return self._passwords.mask(respell_secrets(text))


def _failure_of(last: _Item) -> str | None:
    """Return why a history is no success, unless the model's own last words say so."""
    endings = [given for name, given in map(split_action, last.model_output.action) if fold(name) == "done"]
    if not endings:
        return "The history ends before the agent was done"
    has_said = isinstance(endings[-1], dict) and endings[-1].get("success") is False
    has_failed = any(result.success is False for result in last.result)
    return "The history's result is not a success" if has_failed and not has_said else None


def _stays_on_page(decision: Decision) -> bool:
    return isinstance(decision, Act) and decision.operation.type in (
        OperationType.FILL,
        OperationType.SELECT,
        OperationType.TYPE,
    )


def _effects(decision: Decision, before: _State, after: _State) -> tuple[Effect, ...]:
    """Return a step's effects. The next step's state is all that tells what a click or a key did."""
    if not isinstance(decision, Act) or decision.operation.type not in (
        OperationType.CLICK,
        OperationType.PRESS,
    ):
        return ()
    if len(after.tabs) > len(before.tabs) > 0:
        return (Effect.OPENED_TAB,)
    return (Effect.NAVIGATED,) if after.url != before.url else ()
