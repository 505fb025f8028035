"""What a browser context pretends to be."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from webtools_gui.model.base import Value


class Emulation(Value):
    """The device and the region that pages see, under the names of Playwright's context options."""

    model_config = ConfigDict(extra="forbid")

    is_mobile: bool | None = None
    has_touch: bool | None = None
    device_scale_factor: Annotated[float, Field(gt=0, le=10)] | None = None
    user_agent: str | None = None
    locale: str | None = None
    timezone_id: str | None = None
    color_scheme: Literal["light", "dark", "no-preference"] | None = None

    @property
    def options(self) -> dict[str, bool | float | str]:
        """The options that are set, as `new_context` takes them."""
        return {name: value for name, value in self if value}

    def __bool__(self) -> bool:
        return bool(self.options)
