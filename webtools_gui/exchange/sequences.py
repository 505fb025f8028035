"""The sequence file, and the sequence that repeats a run."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from pydantic import PositiveInt, ValidationError
from pydantic.alias_generators import to_pascal

from webtools_gui.exchange.reading import check_count, check_version, naming_file, parse_json, require_run
from webtools_gui.files import write_atomically
from webtools_gui.model.access import Access, Credentials, Headers
from webtools_gui.model.base import WireValue, fold
from webtools_gui.model.decision import Act, Extract, Follow
from webtools_gui.model.emulation import Emulation
from webtools_gui.model.errors import FileFormatError
from webtools_gui.model.extraction import Recipe
from webtools_gui.model.operation import BrowserOperation, Check, OperationType, Text
from webtools_gui.model.run import Outcome, Run, Step, StepStatus
from webtools_gui.model.sequence import Origin, Sequence, SequenceStep
from webtools_gui.model.snapshot import Effect
from webtools_gui.model.text import explain, shorten
from webtools_gui.redaction.sequences import mask_sequence
from webtools_gui.stores.protocol import RunReader

VERSION = 3
"""The newest that is read. A file is written as the oldest version that can hold it."""
_TYPES_OF_VERSION_3 = frozenset(
    {"Check", "Uncheck", "Wheel", "KeyDown", "KeyUp", "Resize", "SetHeaders", "Unrepeatable"}
)
_CHECKS_OF_VERSION_3 = frozenset({Check.HIDDEN, Check.NO_TEXT, Check.TITLE, Check.COUNT})
_KEYS_OF_VERSION_3 = frozenset({"HoldMs", "Touch", "Positions"})
_TYPES_OF_VERSION_2 = frozenset({"Drag", "Type", "Forward", "Reload", "NewTab", "CloseTab"})
_KEYS_OF_VERSION_2 = frozenset({"X", "Y", "Offset", "Button", "Clicks", "Modifiers", "Via", "To", "Values"})
_RELATIVE_URL_STARTS = ("/", "./", "../", "?", "#")
_EXTRACT = "Extract"


class _Viewport(WireValue):
    width: PositiveInt
    height: PositiveInt


class _Emulation(Emulation, WireValue):
    """With the keys in PascalCase."""


class _Document(WireValue):
    version: int = VERSION
    title: str = ""
    viewport: _Viewport | None = None
    emulation: _Emulation = _Emulation()
    warnings: tuple[str, ...] = ()
    parameters: dict[str, Text | None] | None = None
    http_credentials: Credentials | None = None
    extra_headers: Headers | None = None
    operations: list[Any]


class _Extras(WireValue):
    """What an entry may hold besides an operation."""

    recipe: Recipe | None = None
    reason: str = ""
    disabled: bool = False
    effects: tuple[Effect, ...] = ()


def sequence_of(run: Run, steps: Iterable[Step]) -> Sequence:
    """What a run did, from its first navigation on, less the steps that failed or were skipped."""
    entries = [entry for _, entry in numbered_entries(run, steps)]
    viewport = run.viewport if run.viewport and min(run.viewport) > 0 else None
    return Sequence(
        steps=tuple(entries),
        title=run.goal,
        viewport=viewport,
        emulation=run.emulation,
        access=run.access,
        warnings=run.warnings,
    )


def numbered_entries(run: Run, steps: Iterable[Step]) -> list[tuple[int, SequenceStep]]:
    """The steps of a run's sequence, each with its number in the run. The opening of its first page is 0."""
    entries = [(0, SequenceStep.literal(_navigate(run.start_url)))] if run.start_url else []
    for step in _repeatable(steps):
        if entry := sequence_step_of(step):
            if not entries and step.before and not _navigates(entry) and step.before.url != "about:blank":
                entries.append((0, SequenceStep.literal(_navigate(step.before.url))))
            entries.append((step.number, entry))
    return entries


async def load_sequence(reader: RunReader, run_id: str) -> Sequence:
    """The sequence of a run in a store or a recording."""
    return sequence_of(await require_run(reader, run_id), await reader.load_steps(run_id))


async def load_numbered_sequence(reader: RunReader, run_id: str) -> Sequence:
    """The same, for an export: its warnings name each step by its number in the run."""
    run, steps = await require_run(reader, run_id), await reader.load_steps(run_id)
    numbered = (step.model_copy(update={"origin": Origin(at)}) for at, step in numbered_entries(run, steps))
    return sequence_of(run, ()).model_copy(update={"steps": tuple(numbered)})


def sequence_step_of(step: Step) -> SequenceStep | None:
    """The entry that repeats one step. A Stop has none."""
    decision, outcome = step.decision, step.outcome or Outcome()
    match decision:
        case Act(operation=operation):
            pass
        case Follow(url=url):
            operation = _navigate(url)
        case Extract():
            return SequenceStep(recipe=outcome.recipe or decision.recipe, reason=decision.reason)
        case _:
            return None
    if operation.opens_url and step.before:
        operation = operation.model_copy(update={"value": _absolute(operation.value or "", step)})
    return SequenceStep.literal(operation, decision.reason, outcome.effects)


def dump_sequence(sequence: Sequence) -> str:
    """The text of a sequence's file, in which a password is a placeholder."""
    sequence = mask_sequence(sequence)
    entries = [entry_of(step) for step in sequence.steps]
    document: dict[str, Any] = {"Version": _version_for(sequence, entries)}
    if sequence.title:
        document["Title"] = sequence.title
    if sequence.viewport:
        document["Viewport"] = dict(zip(("Width", "Height"), sequence.viewport, strict=True))
    if sequence.emulation:
        document["Emulation"] = {to_pascal(name): value for name, value in sequence.emulation.options.items()}
    if sequence.warnings:
        document["Warnings"] = sequence.warnings
    if sequence.defaults:
        document["Parameters"] = sequence.defaults
    document |= {to_pascal(name): given for name, given in sequence.access if given}
    document["Operations"] = entries
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def _version_for(sequence: Sequence, entries: list[dict[str, Any]]) -> int:
    types, keys = {entry["Type"] for entry in entries}, {key for entry in entries for key in entry}
    if sequence.emulation or sequence.warnings or types & _TYPES_OF_VERSION_3 or keys & _KEYS_OF_VERSION_3:
        return 3
    for entry in entries:
        if entry.get("Check") in _CHECKS_OF_VERSION_3 or (entry["Type"] == "Upload" and "Values" in entry):
            return 3
    is_newer = types & _TYPES_OF_VERSION_2 or keys & _KEYS_OF_VERSION_2 or sequence.access
    return 2 if is_newer or any(map(_has_edited_target, sequence.steps)) else 1


def _has_edited_target(step: SequenceStep) -> bool:
    targets = [each.target for each in step.operation.holders if each.target] if step.operation else []
    is_loose = any(part.loose for each in targets for locator in each.locators for part in locator.parts)
    return is_loose or any(each.edited for each in targets)


def save_sequence(sequence: Sequence, path: Path) -> None:
    with naming_file(path, "write"):
        write_atomically(path, dump_sequence(sequence).encode())


def parse_sequence(text: str | bytes) -> Sequence:
    """Read a sequence's file, a bare list of operations, JSON Lines or a single operation."""
    return read_sequence(parse_json(text))


def read_sequence(data: Any) -> Sequence:
    """Make a sequence of parsed JSON."""
    keys = {fold(key): value for key, value in data.items()} if isinstance(data, dict) else {}
    if isinstance(data, list) or "type" in keys:
        data = {"Operations": data if isinstance(data, list) else [data]}
    elif not keys.keys() & {"operations", "version"}:
        raise FileFormatError(
            "It has no Operations (a sequence), steps (Chrome's Recorder) or history (browser-use)"
        )
    check_version(keys.get("version", VERSION), VERSION, "sequence")
    try:
        document = _Document.model_validate(data)
        access = Access(
            http_credentials=document.http_credentials or {}, extra_headers=document.extra_headers or {}
        )
    except ValidationError as error:
        raise FileFormatError(explain(error)) from None
    check_count(document.operations)
    return Sequence(
        steps=tuple(read_entry(entry, number) for number, entry in enumerate(document.operations, 1)),
        title=document.title,
        viewport=(document.viewport.width, document.viewport.height) if document.viewport else None,
        defaults={name: value for name, value in (document.parameters or {}).items() if value is not None},
        emulation=Emulation(**dict(document.emulation)),
        access=access,
        warnings=document.warnings,
    )


def entry_of(step: SequenceStep) -> dict[str, Any]:
    """Return one step as the file holds it."""
    operation = step.operation.model_dump(mode="json") if step.operation else {"Type": _EXTRACT}
    extras = _Extras(recipe=step.recipe, reason=step.reason, disabled=step.disabled, effects=step.effects)
    return operation | extras.model_dump(mode="json")


def read_entry(entry: Any, number: int) -> SequenceStep:
    """Read one step. An error names the operation, by `number` and type, and the field."""
    if not isinstance(entry, dict):
        raise FileFormatError(f'Operation {number} must be an object, such as {{"Type": "Back"}}')
    extras = {key: value for key, value in entry.items() if fold(key) in _Extras.model_fields}
    rest = {key: value for key, value in entry.items() if key not in extras}
    kind = next((value for key, value in rest.items() if fold(key) == "type"), None)
    place = f"Operation {number}" + (f" ({shorten(kind, 40)})" if isinstance(kind, str) else "")
    extracts = isinstance(kind, str) and fold(kind) == fold(_EXTRACT)
    if extracts and (stray := [key for key, value in rest.items() if fold(key) != "type" and value]):
        raise FileFormatError(f"{place}: {stray[0]}: an Extract takes only a Recipe")
    try:
        operation = None if extracts else BrowserOperation.model_validate(rest)
        return SequenceStep(operation=operation, **dict(_Extras.model_validate(extras)))
    except ValidationError as error:
        raise FileFormatError(f"{place}: {explain(error)}") from None


def _repeatable(steps: Iterable[Step]) -> Iterator[Step]:
    """Yield the steps that a sequence repeats.

    A failed step may still have opened a page, such as a 404. The Back that leaves it goes with it.
    """
    visits_kept: list[bool] = []
    for step in steps:
        if not (outcome := step.outcome):
            continue
        keep = outcome.ok
        moved = Effect.NAVIGATED in outcome.effects or bool(
            step.before and step.after and step.before.url != step.after.url
        )
        if isinstance(step.decision, Act) and step.decision.operation.type is OperationType.BACK:
            if visits_kept and (keep or (moved and outcome.status is StepStatus.FAILED)):
                keep = visits_kept.pop()
        elif moved and not _changes_tab(step):
            visits_kept.append(keep)
        if keep:
            yield step


def _changes_tab(step: Step) -> bool:
    kinds = (OperationType.NEW_TAB, OperationType.CLOSE_TAB)
    return isinstance(step.decision, Act) and step.decision.operation.type in kinds


def _navigate(url: str) -> BrowserOperation:
    return BrowserOperation(type=OperationType.NAVIGATE, value=url)


def _navigates(step: SequenceStep) -> bool:
    return step.operation is not None and step.operation.type is OperationType.NAVIGATE


def _absolute(url: str, step: Step) -> str:
    """Return an absolute address.

    A Follow may be relative in any way; a Navigate only by a mark that no host name starts with.
    """
    relative = isinstance(step.decision, Follow) or url.startswith(_RELATIVE_URL_STARTS)
    return urljoin(step.before.url, url) if relative and step.before and "://" not in url[:8] else url
