"""The work of `webtools run`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from webtools_gui.agent.events import Event, StepSaved
from webtools_gui.cli.common import (
    WRONG_CALL,
    fail,
    opened_run,
    print_result,
    print_status,
    recorded_site,
    require_writable,
    write_recording,
)
from webtools_gui.exchange.opening import open_file
from webtools_gui.exchange.sequences import save_sequence
from webtools_gui.model.errors import RunError, WebToolsError
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.model.run import Step
from webtools_gui.model.sequence import Origin, Sequence
from webtools_gui.sequencer.offline import OfflineReplay
from webtools_gui.sequencer.parameters import defaults_in_use, read_assignments, read_rows
from webtools_gui.sequencer.replay import Replay
from webtools_gui.workbench import Workbench


@dataclass(frozen=True)
class Job:
    """The command's arguments."""

    file: Path
    record: Path | None
    base_url: str | None
    assignments: list[str]
    csv: Path | None
    keep_going: bool
    save_healed: Path | None
    wait: float
    storage_state: Path | None
    headed: bool
    as_json: bool
    store: str | None
    cdp_url: str | None
    access: dict[str, Any]
    with_site: bool
    site: str | None

    async def run(self) -> bool:
        """Return whether every step of every row worked."""
        require_writable(self.record, self.save_healed)
        with await open_file(self.file) as opened:
            sequence = await opened.numbered_sequence()
        for warning in opened.warnings:
            print_status(f"Warning: {warning}")
        site = await recorded_site(self.site, self.store)
        async with Workbench(
            self._options(sequence.viewport), store=self.store, cdp_url=self.cdp_url
        ) as bench:
            replays = await self._plan(bench, sequence)
            for row, replay in enumerate(replays, 1):
                if self.csv:
                    print_status(f"Row {row} of {len(replays)}")
                await replay.start(site)
                await self._play(bench, replay, row)
                if not (replay.succeeded or self.keep_going):
                    break
            await self._offer_healed(bench, replays)
        failed = [str(row) for row, replay in enumerate(replays, 1) if replay.failures]
        if self.csv and failed:
            print_status(f"Error: these rows failed: {', '.join(failed)}")
        if row < len(replays):
            print_status(f"The rows after row {row} did not run. --keep-going runs every row.")
        return all(replay.succeeded for replay in replays)

    async def run_offline(self) -> bool:
        """Return whether it went as recorded, and its last step worked."""
        require_writable(self.record)
        async with (
            opened_run(self.file.as_posix(), self.store) as view,
            Workbench(self._options(view.run.viewport), store=self.store, cdp_url=self.cdp_url) as bench,
        ):
            again = await OfflineReplay.of(bench, view, round(self.wait * 1000))
            await again.start()
            await self._play(bench, again.replay, 1)
            verdict = await again.judge()
        print_status(f"Replay: {verdict or 'the recording has no last page to compare'}.")
        return bool(
            verdict and not verdict.divergence and again.replay.positions[-1] not in again.replay.failures
        )

    def _options(self, viewport: tuple[int, int] | None) -> BrowserSessionOptions:
        options = BrowserSessionOptions(
            max_operations=None,
            max_duration=None,
            include_screenshot=self.record is not None,
            storage_state_path=self.storage_state,
            headless=not self.headed,
            **self.access,
        )
        return options.model_copy(update={"viewport": viewport or options.viewport})

    async def _plan(self, bench: Workbench, sequence: Sequence) -> list[Replay]:
        """A replay for each row. All are checked before the first runs."""
        names = list(dict.fromkeys([*sequence.parameters, *sequence.defaults]))
        try:
            given = read_assignments(self.assignments, names)
            rows = read_rows(self.csv, names) if self.csv else [{}]
            replays = [
                Replay(
                    bench,
                    sequence,
                    values=row | given,
                    base_url=self.base_url,
                    keep_going=self.keep_going,
                    wait_ms=round(self.wait * 1000),
                )
                for row in rows
            ]
            for replay in () if self.site else replays:
                await replay.check()
        except RunError as error:
            fail(str(error), WRONG_CALL)
        if self.csv and (warning := defaults_in_use(rows[0] | given, sequence.parameters)):
            print_status(f"Warning: {warning}")
        return replays

    async def _play(self, bench: Workbench, replay: Replay, row: int) -> None:
        def report(event: Event) -> None:
            if isinstance(event, StepSaved) and event.step.outcome:
                position = replay.positions[event.step.number - 1]
                _report(replay.sequence.steps[position].origin or Origin(position + 1), event.step)

        unsubscribe = bench.subscribe(report)
        try:
            await replay.run()
        finally:
            unsubscribe()
            if self.record and bench.view:
                path = self.record.with_stem(f"{self.record.stem}-{row}") if self.csv else self.record
                await bench.store_site()
                await write_recording(bench.view, path, with_site=self.with_site)
                print_status(f"Recorded in {path}")
        self._print_result(bench, replay)

    def _print_result(self, bench: Workbench, replay: Replay) -> None:
        outcomes = [step.outcome for step in replay.played.values() if step.outcome]
        records = [record for outcome in outcomes for record in outcome.records]
        page = bench.snapshot.model_copy(update={"error": outcomes[-1].error if outcomes else None})
        if self.as_json:
            result = page.model_dump(mode="json", exclude={"html", "screenshot"}) | {"records": records}
            print_result(json.dumps(result, ensure_ascii=False))
            return
        print_result(page.describe())
        if records:
            print_result(
                "\n".join(["\nRecords:", *(json.dumps(record, ensure_ascii=False) for record in records)])
            )

    async def _offer_healed(self, bench: Workbench, replays: list[Replay]) -> None:
        healed = [replay for replay in replays if replay.healings]
        if self.save_healed is None:
            if healed:
                print_status("To keep the new targets, run again with --save-healed FILE")
            return
        sequence = replays[0].sequence
        for replay in healed:
            sequence = replay.healed_sequence(sequence)
        try:
            save_sequence((await bench.session()).secrets.mask_value(sequence), self.save_healed)
        except OSError as error:
            raise WebToolsError(f"Cannot write {self.save_healed}: {error.strerror}") from error
        print_status(f"Saved the sequence in {self.save_healed}")


def _report(origin: Origin, step: Step) -> None:
    assert step.outcome is not None
    in_file = f" (step {origin.in_file} of the file)" if origin.in_file else ""
    print_status(f"{origin.number}. {step.decision.describe()}{in_file}")
    for notice in step.outcome.notices:
        print_status(f"   {notice}")
    if step.outcome.error:
        print_status(f"Error: step {origin.number} failed: {step.outcome.error}")
