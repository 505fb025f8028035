"""What every command shares: exit statuses, and errors in plain words."""

import asyncio
import os
import re
import signal
import sys
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn, TypeVar

import typer

from webtools_gui.model.access import checked_credentials, checked_headers, read_credentials, read_headers
from webtools_gui.model.errors import FileFormatError, StorageStateError, StoreUrlError, WebToolsError
from webtools_gui.model.model_call import Usage
from webtools_gui.stores.protocol import RunStore

if TYPE_CHECKING:
    from webtools_gui.runs.site import StoredSite
    from webtools_gui.runs.view import RunView

T = TypeVar("T")

FAILED, WRONG_CALL, INTERRUPTED = 1, 2, 130

StoreOption = Annotated[
    str | None,
    typer.Option(
        "--store",
        metavar="URL",
        help="Where runs are saved. By default WEBTOOLS_STORE, or runs.db in your data folder.",
    ),
]
UploadFolder = Annotated[
    Path | None, typer.Option(exists=True, file_okay=False, help="Allow uploads, from this folder only.")
]
CdpOption = Annotated[
    str | None, typer.Option("--cdp-url", metavar="URL", help="Use the browser at this DevTools address.")
]
CredentialsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--http-credentials",
        metavar="ORIGIN=USER:PASSWORD",
        help="Use this HTTP login for this origin only. You can give it several times.",
    ),
]
HeaderOption = Annotated[
    list[str] | None,
    typer.Option(
        "--header",
        metavar="ORIGIN=NAME:VALUE",
        help="Send this header to this origin only. You can give it several times.",
    ),
]
HostsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--allowed-hosts",
        "--allowed-host",
        metavar="HOSTS",
        help="Open only these hosts, such as example.com,*.example.com. You can give it several times.",
    ),
]
SiteOption = Annotated[
    str | None,
    typer.Option(
        "--site", metavar="RUN", help="Work offline, on the recorded site of this run or recording."
    ),
]
WithSiteOption = Annotated[
    bool,
    typer.Option("--with-site", help="Put the site's responses into the recording, for offline replays."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def print_result(text: str) -> None:
    """Print a result. A page's text cannot steer the terminal through it."""
    print(_CONTROLS.sub("", text), flush=True)


def print_status(text: str) -> None:
    """Print progress or an error."""
    print(_CONTROLS.sub("", text), file=sys.stderr, flush=True)


def fail(message: str, status: int = FAILED) -> NoReturn:
    print_status(f"Error: {message}")
    raise typer.Exit(status)


def site_access(credentials: list[str] | None, headers: list[str] | None) -> dict[str, Any]:
    """The session's options that `--http-credentials` and `--header` stand for."""
    secrets: dict[str, str] = {}
    try:
        return {
            "http_credentials": checked_credentials(read_credentials(credentials or ()), secrets),
            "extra_headers": checked_headers(read_headers(headers or ()), secrets),
            "secrets": secrets,
        }
    except ValueError as error:
        fail(str(error), WRONG_CALL)


def hosts_in(given: list[str] | None) -> tuple[str, ...]:
    hosts = tuple(" ".join(given or ()).replace(",", " ").split())
    if given and not hosts:
        raise typer.BadParameter("it names no host", param_hint="--allowed-hosts")
    return hosts


def require_writable(*paths: Path | None) -> None:
    """Fail unless the path can be written. Before the run, since it may do what cannot be done twice."""
    for path in filter(None, paths):
        if path.is_dir() or not path.parent.is_dir():
            fail(f"Cannot write {path}: it must be a file in a folder that exists", WRONG_CALL)


def spent(usage: Usage) -> str:
    return f"{usage.tokens:,} tokens" + ("" if usage.cost is None else f", ${usage.cost:.4f}")


@asynccontextmanager
async def opened_store(url: str | None, *, create: bool = False) -> AsyncIterator[RunStore]:
    """The store that `--store` names, or the default one, which may always be new."""
    from webtools_gui.stores.registry import default_store_url, open_store

    store = await open_store(url or default_store_url(), create=create or not url)
    try:
        yield store
    finally:
        await store.close()


@asynccontextmanager
async def opened_run(name: str, store: str | None) -> AsyncIterator["RunView"]:
    """The run in the file with this name, or else the one in the store with this id.

    `FILE/2` is the second of the runs under a recording's parent.
    """
    from webtools_gui.exchange.opening import open_file
    from webtools_gui.runs.view import RunView

    is_file = os.path.isfile  # Path.is_file raises for an id too long to be a name.
    path, _, member = (name, "", "") if is_file(name) else name.rpartition("/")
    if is_file(path):
        with await open_file(path) as file:
            if file.reader is None or file.run_id is None:
                raise FileFormatError(
                    f"{name} is a {file.kind}, which has no run. Record one with `webtools run --record`."
                )
            if (
                await file.reader.load_run(run_id := f"{file.run_id}/{member}" if member else file.run_id)
                is None
            ):
                fail(f"{path} holds no run {member}. `webtools show {path}` lists its runs.", WRONG_CALL)
            yield await RunView.open(file.reader, run_id)
        return
    async with opened_store(store) as runs:
        if await runs.load_run(name) is None:
            fail(
                f"{name!r} is neither a file nor a run in the store. `webtools runs` lists them.", WRONG_CALL
            )
        yield await RunView.open(runs, name)


async def recorded_site(name: str | None, store: str | None) -> "StoredSite | None":
    """Return the site of the run that `--site` names."""
    from webtools_gui.runs.site import StoredSite

    if name is None:
        return None
    async with opened_run(name, store) as view:
        return await (await StoredSite.require(view)).held()


async def write_recording(view: "RunView", path: Path, *, with_site: bool) -> None:
    """Say first what its site would give away."""
    from webtools_gui.exchange.recording_file import save_recording
    from webtools_gui.runs.site import StoredSite, summary_of

    if with_site:
        site = (await StoredSite.require(view)).site
        print_status(f"The recording gets the site's responses: {summary_of(site)}.")
    await save_recording(view.reader, view.run.id, path, with_site=with_site)


def run_command(command: Coroutine[Any, Any, T]) -> T:
    """Run a command to its end. Ctrl+C and SIGTERM cancel it, so that it closes its browser."""

    async def cancellable() -> T:
        if task := asyncio.current_task():
            with suppress(NotImplementedError, RuntimeError):  # On Windows, and off the main thread.
                asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        return await command

    try:
        return asyncio.run(cancellable())
    except (FileFormatError, StorageStateError, StoreUrlError) as error:
        fail(str(error), WRONG_CALL)
    except WebToolsError as error:
        fail(str(error))
    except (KeyboardInterrupt, asyncio.CancelledError):
        fail("Interrupted", INTERRUPTED)
