"""The options of a browser session."""

from datetime import timedelta
from pathlib import Path
from typing import Any, Self

from pydantic import ConfigDict, Field, PositiveFloat, PositiveInt, field_validator, model_validator

from webtools_gui.model.access import Access, Credentials, Headers, checked_credentials, checked_headers
from webtools_gui.model.base import Value
from webtools_gui.model.emulation import Emulation
from webtools_gui.model.snapshot import ContentFormat


class BrowserSessionOptions(Value):
    """How a session behaves. `None` lifts a limit."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    max_operations: PositiveInt | None = 50
    max_duration: PositiveFloat | None = 300
    """Seconds, or a timedelta. Time spent paused is not counted."""
    default_format: ContentFormat = ContentFormat.MARKDOWN
    include_screenshot: bool = False
    storage_state_path: Path | None = None
    viewport: tuple[PositiveInt, PositiveInt] = (1920, 1080)
    emulation: Emulation = Emulation()
    secrets: dict[str, str] = Field(default_factory=dict, repr=False, exclude=True)
    allowed_hosts: tuple[str, ...] | None = None
    """The hosts whose pages may open. `*.example.com` stands for the subdomains of one."""
    headless: bool = True
    timeout_ms: PositiveInt = 30_000
    """For an operation with no `TimeoutMs` of its own."""
    upload_folder: Path | None = None
    """If set, Upload reads only from this folder."""
    download_folder: Path | None = None
    """If set, downloads are kept here; otherwise they go when the session closes."""
    http_credentials: Credentials = Field(default_factory=dict, repr=False)
    """`user:password` by origin. A password becomes one of `secrets`, and a placeholder stays here."""
    extra_headers: Headers = Field(default_factory=dict, repr=False)
    """Values by name by origin. They become secrets too, but for plain settings."""

    @model_validator(mode="after")
    def _with_access_as_secrets(self) -> Self:
        # The value is frozen, but not yet anyone's.
        vars(self).update(
            http_credentials=checked_credentials(self.http_credentials, self.secrets),
            extra_headers=checked_headers(self.extra_headers, self.secrets),
        )
        return self

    @property
    def access(self) -> Access:
        return Access(http_credentials=self.http_credentials, extra_headers=self.extra_headers)

    @field_validator("max_duration", mode="before")
    @classmethod
    def _as_seconds(cls, duration: Any) -> Any:
        return duration.total_seconds() if isinstance(duration, timedelta) else duration
