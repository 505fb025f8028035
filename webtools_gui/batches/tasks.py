"""What a batch runs, and the file that says so."""

import difflib
import hashlib
import shutil
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)

from webtools_gui.agent.engine import DEFAULT_MAX_STEPS
from webtools_gui.brains.brain import Brain
from webtools_gui.brains.providers import check_url, has_provider
from webtools_gui.browser.addresses import BLANK, address_of
from webtools_gui.browser.failures import OperationError
from webtools_gui.exchange.opening import open_file
from webtools_gui.exchange.reading import check_size, naming_file
from webtools_gui.model.base import Value, fold
from webtools_gui.model.batch import PlannedTask
from webtools_gui.model.decision import Record
from webtools_gui.model.errors import FileFormatError, WebToolsError
from webtools_gui.model.operation import Text
from webtools_gui.model.sequence import Sequence
from webtools_gui.model.text import explain, quote, shorten
from webtools_gui.sequencer.parameters import read_assignments
from webtools_gui.sequencer.rebasing import rebase

MAX_TIMES = 10_000
_MAX_FILE_BYTES = 2**20

Times = Annotated[int, Field(ge=1, le=MAX_TIMES, strict=True)]
_Several = BeforeValidator(lambda given: [given] if isinstance(given, str | dict) else given)


class _TaskFileModel(Value):
    """A part of a tasks file.

    Its keys are read in any letter case, and one that is unknown is named with its likely spelling.
    """

    model_config = ConfigDict(hide_input_in_errors=True, arbitrary_types_allowed=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        if isinstance(given, cls):
            return given
        if not isinstance(given, dict):
            raise ValueError(f'it must be a table, such as {{ {next(iter(cls.model_fields))} = "…" }}')
        names = {fold(name): name for name in cls.model_fields}
        for key in given:
            if fold(key) not in names:
                if home := _section_of(key):
                    raise ValueError(f"{key}: it goes {home}")
                near = difflib.get_close_matches(key.lower(), names.values(), 1)
                raise ValueError(
                    f"{key}: there is no such key" + (f". Did you mean {near[0]}?" if near else "")
                )
        if len(respelled := {names[fold(key)]: value for key, value in given.items()}) < len(given):
            raise ValueError("a key is given twice, in two spellings")
        return respelled


class Expectation(_TaskFileModel):
    """What must hold at the end of a run."""

    text: Text | None = None
    url: Text | None = None
    records: Annotated[tuple[Record, ...], _Several] = ()
    """For each, some record of the run has these fields with these values."""
    output: Text | None = None
    """A program has printed this."""


class Task(_TaskFileModel):
    """Our agent (`url` and `goal`), a `sequence`, or a program's `command`."""

    name: Annotated[Text, Field(min_length=1, max_length=100)]
    url: str | None = None
    goal: str | None = None
    models: Annotated[tuple[str, ...], _Several] = ()
    """With none, the rules decide."""
    model_url: str | None = None
    system_prompt: str | None = None
    max_answer_tokens: PositiveInt | None = Field(None, exclude_if=lambda tokens: tokens is None)
    """Left out of the task's digest unless it is set."""
    max_steps: PositiveInt = DEFAULT_MAX_STEPS
    sequence: Sequence | None = None
    set: dict[str, Text] = Field(default_factory=dict)
    """The values of the sequence's parameters."""
    base_url: str | None = None
    command: tuple[str, ...] = ()
    folder: Path = Field(default_factory=Path.cwd)
    """Where the command runs."""
    offline: str | None = Field(None, exclude_if=lambda offline: offline is None)
    """The run whose site answers its pages, by its id or its file in `folder`."""
    expect: Expectation = Expectation()
    times: Times | None = None
    time_limit: PositiveFloat | None = None
    brain: Callable[[int], Brain] | None = Field(None, exclude=True)
    """For the library: returns the brain for an attempt, by its number, in place of `models`."""

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        if "/" in name or "@" in name:
            raise ValueError("it cannot have / or @, which part the ids of its runs")
        return name

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        kinds = {"url and goal": self.url or self.goal, "sequence": self.sequence, "command": self.command}
        if sum(map(bool, kinds.values())) != 1:
            raise ValueError("it needs either url and goal, or sequence, or command")
        if bool(self.url) != bool(self.goal):
            raise ValueError(f"{'goal' if self.url else 'url'} is missing")
        fitting = {
            "url and goal": ("models", "model_url", "system_prompt", "max_answer_tokens", "max_steps"),
            "sequence": ("set", "base_url"),
        }
        for kind, keys in fitting.items():
            if not kinds[kind] and (stray := self.model_fields_set.intersection(keys)):
                raise ValueError(f"{min(stray)}: it goes only with {kind}")
        if self.expect.output and not self.command:
            raise ValueError("expect.output: it goes only with command")
        return self

    def planned(self, times: int) -> list[PlannedTask]:
        """Return one for each model."""
        digest = hashlib.sha256(
            self.model_dump_json(exclude={"times", "time_limit", "models", "folder"}).encode()
        )
        models = dict.fromkeys(self.models or [None])
        return [
            PlannedTask(name=self.name, model=each, times=times, digest=digest.hexdigest()[:16])
            for each in models
        ]


class Tasks(_TaskFileModel):
    task: Annotated[tuple[Task, ...], _Several, Field(min_length=1)]
    times: Times = 10
    time_limit: PositiveFloat = 300
    """Seconds, for one attempt."""
    max_tokens: PositiveInt | None = None
    max_cost: PositiveFloat | None = None

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        names = [each.name for each in self.task]
        if twice := next((name for at, name in enumerate(names) if name in names[:at]), None):
            raise ValueError(f"Two tasks are named {quote(twice)}")
        return self


def _section_of(key: str) -> str | None:
    """Return where a key that is out of place belongs."""
    homes: dict[type[_TaskFileModel], str] = {
        Task: "in a task, under its [[task]]",
        Tasks: "at the top of the file, before the first [[task]]",
        Expectation: "in a task's expect",
    }
    return next((home for kind, home in homes.items() if fold(key) in map(fold, kind.model_fields)), None)


async def load_tasks(path: Path | str) -> Tasks:
    """Read a tasks file. Raises `FileFormatError`, with the task and the key, for any mistake in it."""
    with naming_file(path := Path(path)):
        check_size("It", path.stat().st_size, _MAX_FILE_BYTES)
        try:
            given = tomllib.loads(path.read_text("utf-8-sig"))
        except (ValueError, RecursionError) as error:
            raise FileFormatError(f"It is not TOML in UTF-8: {error}") from None
        key = next((key for key in given if fold(key) in ("task", "tasks")), None)
        entries = given.pop(key or "", None)
        if not entries or not isinstance(entries, list | dict):
            raise FileFormatError("It has no task. Begin each with [[task]]")
        listed = entries if isinstance(entries, list) else [entries]
        tasks = [
            await _read_task(entry, number, path.absolute().parent) for number, entry in enumerate(listed, 1)
        ]
        try:
            return Tasks.model_validate(given | {"task": tasks})
        except ValidationError as error:
            raise FileFormatError(explain(error)) from None


async def _read_task(entry: Any, number: int, folder: Path) -> Task:
    keys = {fold(key): key for key in entry} if isinstance(entry, dict) else {}
    place = f"Task {number}" + (f" ({shorten(str(entry[keys['name']]), 60)})" if "name" in keys else "")
    key = ""
    try:
        if isinstance(entry, dict):
            if isinstance(entry.get(key := keys.get("command", "")), str):
                raise FileFormatError('give its words as a list, such as ["python", "agent.py"]')
            if key := keys.get("sequence", ""):
                with await open_file(folder / str(entry[key])) as opened:
                    entry = entry | {key: await opened.sequence()}
            entry = entry | {
                keys.get("folder", "folder"): folder / str(entry.get(keys.get("folder", ""), ""))
            }
        task = Task.model_validate(entry)
        if task.sequence:
            key = "set"
            names = [*task.sequence.parameters, *task.sequence.defaults]
            values = read_assignments(map("=".join, task.set.items()), names)
            steps = task.sequence.bind(values)
            task = task.model_copy(update={"set": values})
            if task.base_url:
                key = "base_url"
                rebase(steps, task.base_url)
        if task.url:
            key = "url"
            address_of(task.url, BLANK, None)
        if task.model_url:
            key = "model_url"
            check_url(task.model_url)
        if not task.folder.is_dir():
            key = "folder"
            raise FileFormatError(f"there is no folder {task.folder}")
        for model in task.models:
            if not has_provider(model, task.model_url):
                key = "models"
                raise FileFormatError(f"{quote(model)} names no provider. Write it like openai:gpt-4.1")
        if task.command and not (
            shutil.which(task.command[0]) or shutil.which(task.folder / task.command[0])
        ):
            key = "command"
            raise FileFormatError(f"there is no program {quote(task.command[0])}")
    except ValidationError as error:
        raise FileFormatError(f"{place}: {explain(error)}") from None
    except (WebToolsError, OperationError) as error:
        raise FileFormatError(f"{place}: {key}: {error}") from None
    return task
