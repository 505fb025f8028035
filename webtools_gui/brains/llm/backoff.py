"""Waiting before a request to a model is tried again."""

import asyncio
import random

from webtools_gui.model.errors import ProviderError

_LONGEST_BACKOFF_S, _LONGEST_WAIT_S = 30, 300


async def back_off(first_wait: float, attempts: int, retry_after: float | None, cause: str | None) -> None:
    """Raises `ProviderError` if the server asks for a longer wait than anyone would sit out."""
    if (retry_after or 0) > _LONGEST_WAIT_S:
        raise ProviderError(f"{cause}. It asks to wait {retry_after:.0f} s, so resume later.")
    # The jitter keeps workers that share a rate limit from coming back together.
    wait = min(first_wait * 2 ** (attempts - 1), _LONGEST_BACKOFF_S) * random.uniform(1, 1.25)
    await asyncio.sleep(max(wait, retry_after or 0))
