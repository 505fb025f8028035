"""What a run's records must look like, and where they go."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass

from webtools_gui.model.decision import Record
from webtools_gui.model.run import Run
from webtools_gui.records.extraction import Schema
from webtools_gui.records.sinks import Processor, Sink, process


@dataclass
class Output:
    """A schema, processors, and the sinks that get what those let through."""

    schema: Schema | None = None
    sinks: Sequence[Sink] = ()
    processors: Sequence[Processor] = ()

    async def write(self, run: Run, step: int, records: Sequence[Record]) -> None:
        """Write a step's records to the sinks.

        A record's key is the same when its step runs again, but not in a later run with its id.
        """
        for position, record in enumerate(records, 1):
            if (processed := await process(record, self.processors)) is not None:
                for sink in self.sinks:
                    await sink.write(
                        f"{run.id}:{run.created_at:%Y%m%dT%H%M%S%f}:{step}:{position}", processed
                    )

    async def close(self) -> None:
        async with AsyncExitStack() as closing:
            for sink in self.sinks:
                closing.push_async_callback(sink.close)
