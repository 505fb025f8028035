"""`webtools label`."""

from typing import Annotated, Any

import typer

from webtools_gui.cli.common import WRONG_CALL, StoreOption, fail, opened_store, print_result, run_command
from webtools_gui.model.errors import RunError


def label(
    run_id: Annotated[str, typer.Argument(metavar="RUN", help="A run's id.")],
    name: Annotated[str | None, typer.Option(help="The run's name. An empty name removes it.")] = None,
    verdict: Annotated[str | None, typer.Option(metavar="passed|failed|none", help="Your verdict.")] = None,
    reason: Annotated[str, typer.Option(help="Why it passed or failed.")] = "",
    store: StoreOption = None,
) -> None:
    """Give a stored run a name, or your verdict on it."""
    from webtools_gui.runs.labels import label_changes

    try:
        changes = label_changes(name, verdict, reason)
    except RunError as error:
        fail(str(error), WRONG_CALL)
    if not changes:
        fail("Give --name or --verdict", WRONG_CALL)
    run_command(_label(store, run_id, changes))


async def _label(url: str | None, run_id: str, changes: dict[str, Any]) -> None:
    from webtools_gui.analysis.outcomes import verdict_in_words
    from webtools_gui.runs.labels import label_stored

    async with opened_store(url) as store:
        run = await label_stored(store, run_id, changes)
    print_result(f"{run.title}: {verdict_in_words(run)}")
