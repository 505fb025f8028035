"""`webtools snapshot`."""

from typing import Annotated

import typer

from webtools_gui.cli.common import (
    WRONG_CALL,
    CdpOption,
    CredentialsOption,
    HeaderOption,
    JsonOption,
    fail,
    print_result,
    run_command,
    site_access,
)
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.model.snapshot import ContentFormat, Snapshot


def snapshot(
    url: str,
    format: Annotated[str, typer.Option("--format", help="Markdown, PlainText or Html.")] = "Markdown",
    as_json: JsonOption = False,
    cdp_url: CdpOption = None,
    http_credentials: CredentialsOption = None,
    header: HeaderOption = None,
) -> None:
    """Print a page as an agent sees it."""
    try:
        content_format = ContentFormat({"text": "PlainText", "md": "Markdown"}.get(format.lower(), format))
    except ValueError:
        fail(f"{format!r} is not a format. Use {', '.join(ContentFormat)}.", WRONG_CALL)
    options = BrowserSessionOptions(default_format=content_format, **site_access(http_credentials, header))
    page = run_command(_take(url, options, cdp_url))
    print_result(page.model_dump_json(indent=2, exclude={"html"}) if as_json else page.describe())
    if page.error:
        fail(page.error)


async def _take(url: str, options: BrowserSessionOptions, cdp_url: str | None) -> Snapshot:
    from webtools_gui.browser.launch.factory import BrowserSessionFactory
    from webtools_gui.browser.session import BrowserSession

    async with (
        BrowserSessionFactory(options, cdp_url=cdp_url).create() as browser,
        BrowserSession(browser, options) as session,
    ):
        return await session.start(url)
