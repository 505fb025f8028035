"""The fewest steps of a sequence after which the page still shows a text, found by replaying."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from webtools_gui.agent.breakpoints import Breakpoints
from webtools_gui.browser.network.read_only import ReadOnly
from webtools_gui.model.errors import RunError
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.sequence import Sequence, SequenceStep
from webtools_gui.model.site import RecordedSite
from webtools_gui.model.snapshot import Effect
from webtools_gui.model.text import quote
from webtools_gui.sequencer.replay import Replay
from webtools_gui.workbench import Workbench

_LOCATE_TIMEOUT_MS = 1500
"""Most trials lack a step that another needs, and each waits this long for its element."""
_NEED_NO_PAGE = (OperationType.RESIZE, OperationType.SET_HEADERS, OperationType.UNREPEATABLE)
_OPENING = (OperationType.NAVIGATE, OperationType.NEW_TAB)


@dataclass(frozen=True)
class ShrinkResult:
    sequence: Sequence
    kept: tuple[int, ...]
    """The numbers that its steps had, from 1."""
    trials: int


async def shrink(
    bench: Workbench,
    sequence: Sequence,
    shows: str,
    *,
    resend: bool = False,
    values: Mapping[str, str] | None = None,
    base_url: str | None = None,
    offline: RecordedSite | None = None,
    on_trial: Callable[[int, int], None] = lambda trials, steps: None,
) -> ShrinkResult:
    """Return the fewest steps that still show the text.

    No single step of the result can be dropped. Each trial has a blank session beside that of `bench`.

    Without `resend`, a step that sent data is left out, and no trial sends any. With `offline`, all steps
    run, and that site answers them.
    """
    resend = resend or offline is not None
    if not shows.strip():
        raise RunError("Give the text that the page must show")
    usable = [(number, step) for number, step in sequence.enabled if step.operation]
    sending = [number for number, step in usable if _sends(step) and not resend]
    numbers = tuple(number for number, _ in usable if number not in sending)
    tried: dict[tuple[int, ...], bool] = {}
    problems: list[str] = []
    shortest = len(numbers)

    def part(chosen: tuple[int, ...]) -> Sequence:
        return sequence.model_copy(update={"steps": tuple(sequence.steps[number - 1] for number in chosen)})

    async def holds(chosen: tuple[int, ...]) -> bool:
        nonlocal shortest
        if chosen not in tried:
            problem = await _trial(
                bench, part(chosen), shows, resend, values, base_url, offline, is_whole=not tried
            )
            tried[chosen], shortest = problem is None, shortest if problem else len(chosen)
            problems.extend(filter(None, [problem]))
            on_trial(len(tried), shortest)
        return tried[chosen]

    if not (numbers and await holds(numbers)):
        why = (
            f" Step {', '.join(map(str, sending))} sent data, and was left out: allow it with --resend."
            if sending
            else ""
        )
        raise RunError(f"There is nothing to shrink: {problems[0] if problems else 'no step is left.'}{why}")
    kept = await _minimise(numbers, holds)
    return ShrinkResult(part(kept), kept, len(tried))


def _sends(step: SequenceStep) -> bool:
    """What a page sends as it opens is blocked, and is no reason not to open it."""
    return Effect.SENT_DATA in step.effects and not (step.operation and step.operation.type in _OPENING)


async def _minimise(
    numbers: tuple[int, ...], holds: Callable[[tuple[int, ...]], Awaitable[bool]]
) -> tuple[int, ...]:
    """Drop runs of steps, the long ones first, until none of any length can go.

    A detour can go only whole, as its way back fails without its way out, so short runs are tried at
    every place.
    """
    size = max(1, len(numbers) // 2)
    while True:
        before, end = numbers, len(numbers)
        while end > 0:
            rest = numbers[: max(0, end - size)] + numbers[end:]
            if rest and await holds(rest):
                numbers, end = rest, max(0, end - size)
            else:
                end -= size if len(numbers) > 12 and size > 2 else 1
        if size > 1:
            size = min(size // 2 if len(numbers) > 12 else size - 1, max(1, len(numbers) - 1))
        elif numbers == before:
            return numbers
        else:
            size = max(1, min(len(numbers) - 1, 4))


async def _trial(
    bench: Workbench,
    sequence: Sequence,
    shows: str,
    resend: bool,
    values: Mapping[str, str] | None,
    base_url: str | None,
    offline: RecordedSite | None,
    *,
    is_whole: bool,
) -> str | None:
    """What kept the page from showing the text."""
    operations = (step.operation for step in sequence.steps)
    first = next((each for each in operations if not (each and each.type in _NEED_NO_PAGE)), None)
    if not is_whole and first and first.type not in _OPENING:
        return "it opens no page."
    changes = {
        "storage_state_path": None,
        "include_screenshot": False,
        "viewport": sequence.viewport or bench.options.viewport,
        "emulation": sequence.needed_emulation or bench.options.emulation,
    }
    async with await bench.sibling(bench.options.model_copy(update=changes), store="memory:") as trial:
        trial.breakpoints = Breakpoints()
        await trial.new_run(offline)
        session = await trial.session()
        session.secrets.update((await bench.session()).secrets)
        read_only = ReadOnly(session.secrets)
        if not resend:
            await session.add_interceptor(read_only)
        steps = range(len(sequence.steps))
        wait = {} if is_whole else {"wait_ms": _LOCATE_TIMEOUT_MS}
        replay = Replay(trial, sequence, steps, values=values, base_url=base_url, **wait)  # type: ignore[arg-type]
        await replay.start()
        await replay.run()
        blocked = read_only.blocked
        hint = f" It tried to send {blocked[0]}, which needs --resend." if blocked else ""
        for step in replay.failures.values():
            return f"{step.decision.describe()} {step.outcome}.{hint}"
        check = BrowserOperation(
            type=OperationType.EXPECT, value=shows, timeout_ms=None if is_whole else _LOCATE_TIMEOUT_MS
        )
        is_shown = (await session.execute(check)).error is None
        return None if is_shown else f"after all of its steps, the page does not show {quote(shows)}.{hint}"
