"""The pass condition that each task was last run with."""

import hashlib

from webtools_gui.batches.tasks import Expectation, Task
from webtools_gui.model.base import Value
from webtools_gui.ui.core.settings import Settings

_SETTING = "expectations"
_KEPT = 30


class _Saved(Value):
    by_task: dict[str, Expectation] = {}  # noqa: RUF012 (pydantic copies it)


def last_expectation(settings: Settings, task: Task) -> Expectation:
    return settings.value(_SETTING, _Saved()).by_task.get(_key_of(task), Expectation())


def remember_expectations(settings: Settings, tasks: tuple[Task, ...]) -> None:
    latest = {_key_of(task): task.expect for task in tasks}
    earlier = [pair for pair in settings.value(_SETTING, _Saved()).by_task.items() if pair[0] not in latest]
    settings.save(_SETTING, _Saved(by_task=dict([*latest.items(), *earlier][:_KEPT])))


def _key_of(task: Task) -> str:
    """A hash, since a command or a goal may hold a secret."""
    subject = " ".join(task.command) or task.goal or task.name
    return hashlib.sha256(subject.encode(errors="replace")).hexdigest()[:16]
