"""Whose request it is, for those who listen on the whole browser, which other sessions share."""

from typing import Any

from playwright.async_api import CDPSession
from playwright.async_api import Error as PlaywrightError

from webtools_gui.browser.observe.tabs import Tabs


async def target_info(cdp: CDPSession, frame_id: str) -> dict[str, Any]:
    try:
        return dict((await cdp.send("Target.getTargetInfo", {"targetId": frame_id}))["targetInfo"])
    except PlaywrightError:  # a frame in its parent's process is no target
        return {}


def is_from(tabs: Tabs, frame_id: str, target: dict[str, Any]) -> bool:
    return any(
        frame_id in tab.frame_ids or tab.context_id == target.get("browserContextId") for tab in tabs.open
    )
