"""The stored plan of a batch."""

from typing import Any

from webtools_gui.model.base import Value
from webtools_gui.model.run import Run


class PlannedTask(Value):
    """A task with one of its models."""

    name: str
    model: str | None = None
    times: int
    digest: str = ""
    """Of all that it does and expects, so that a batch does not go on with another task of the same name."""

    @property
    def label(self) -> str:
        return f"{self.name}@{self.model}" if self.model else self.name

    def run_id(self, batch: str, attempt: int) -> str:
        return f"{batch}/{self.label}/{attempt}"


class BatchHeader(Run):
    """A batch, which is stored, listed and named as a run is. It has no steps: each attempt is a run."""

    tasks: tuple[PlannedTask, ...]

    @property
    def attempt_ids(self) -> list[str]:
        """The ids of its runs, whether or not they have begun."""
        return [task.run_id(self.id, number) for task in self.tasks for number in range(1, task.times + 1)]


def parse_header(fields: Any) -> Run:
    """Return a stored header as a run's or a batch's."""
    is_batch = isinstance(fields, dict) and fields.get("tasks")
    return (BatchHeader if is_batch else Run).model_validate(fields)


def member_ids_of(header: Run) -> list[str]:
    """Return the ids of a batch's attempts, or of the runs of a command's agents and tests."""
    return header.attempt_ids if isinstance(header, BatchHeader) else list(header.members)
