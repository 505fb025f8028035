"""What the importers share."""

from dataclasses import dataclass, field
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from webtools_gui.model.base import fold
from webtools_gui.model.errors import FileFormatError
from webtools_gui.model.run import Run, Step
from webtools_gui.model.text import explain
from webtools_gui.stores.blobs import Blobs

_INTERNAL_PAGES = ("about:", "chrome:", "chrome-", "edge:", "brave:", "devtools:", "opera:", "vivaldi:")


class ImportedModel(BaseModel):
    """A part of another tool's file. Keys are read in any case; unknown ones and nulls are passed over."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _respell_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        names = {fold(name): name for name in cls.model_fields}
        return {
            names[fold(key)]: value for key, value in data.items() if fold(key) in names and value is not None
        }

    @classmethod
    def read(cls, data: Any, place: str) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise FileFormatError(f"{place}: {explain(error)}") from None


@dataclass
class ImportedRun:
    """A run in memory, as a `RunReader`."""

    run: Run
    steps: list[Step] = field(default_factory=list)
    blobs: Blobs = field(default_factory=Blobs)
    in_file: dict[int, int] = field(default_factory=dict)
    """For each step's number, that of the file's step, where one of those may hold several actions."""

    async def load_run(self, run_id: str) -> Run | None:
        return self.run if run_id == self.run.id else None

    async def load_steps(self, run_id: str, start: int = 1, limit: int | None = None) -> list[Step]:
        return self.steps[max(start, 1) - 1 :][:limit]

    async def load_blob(self, run_id: str, digest: str) -> bytes:
        return self.blobs[digest]


class UnsupportedStepError(Exception):
    """A step of the other tool that no operation repeats. The message says why."""


def is_internal_page(url: str) -> bool:
    """Return whether it is a browser's own page, such as the one that a new tab shows."""
    return not url.strip() or url.strip().lower().startswith(_INTERNAL_PAGES)
