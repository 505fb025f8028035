"""What a run store does. Every method raises `StoreError`, and nothing else, when the store fails."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Protocol

from webtools_gui.model.run import Run, Step


class RunReader(Protocol):
    """Runs that can be read: a store, or a recording file."""

    async def load_run(self, run_id: str) -> Run | None: ...

    async def load_steps(self, run_id: str, start: int = 1, limit: int | None = None) -> list[Step]:
        """The steps from number `start` on, in order."""

    async def load_blob(self, run_id: str, digest: str) -> bytes: ...


class RunStore(RunReader, Protocol):
    """Runs that can be written too."""

    async def list_runs(self, limit: int | None = None) -> list[Run]:
        """Return every run's header, the latest first. With `limit`, only those last written, and quickly."""

    async def save_run(self, run: Run) -> None: ...

    async def save_step(self, run: Run, step: Step, blobs: Mapping[str, bytes]) -> None:
        """Write the blobs that are new, then the step over any with its number, then the header.

        After a crash the header may lag by one step, so the steps are the truth.
        """

    async def erase_replaced(
        self, run_id: str, numbers: Sequence[int], successors: Mapping[str, str | None]
    ) -> None:
        """Erase the earlier versions of the header and of these steps, and the blobs that they alone used.

        A reader that still asks for such a blob gets its successor, or no bytes if it has none.
        """

    async def delete_run(self, run_id: str) -> None: ...

    async def compact(self, *, is_in_use: bool = True) -> bool:
        """Give back the space of deleted runs. False if that must wait until no run is being written."""

    def lease(self, run_id: str) -> AbstractAsyncContextManager[None]:
        """Be the run's only driver, or raise `RunError`. Once the lease is lost, writes fail."""

    async def is_leased(self, run_id: str) -> bool: ...

    async def close(self) -> None: ...
