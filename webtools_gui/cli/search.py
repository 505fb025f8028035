"""`webtools search`."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from webtools_gui.cli.common import FAILED, JsonOption, StoreOption, opened_run, print_result, run_command
from webtools_gui.cli.diff import RunName

if TYPE_CHECKING:
    from webtools_gui.analysis.search import SearchHit


def search(
    run: RunName,
    text: Annotated[str, typer.Argument(help="The words to find, in any letter case.")],
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find words in a run's pages, model calls and logs. Exits with 1 if there are none."""
    hits = run_command(_search(run, text, store))
    if as_json:
        print_result(
            json.dumps([asdict(hit) | {"run": name} for name, hit in hits], indent=2, ensure_ascii=False)
        )
    else:
        lines = [
            f"{'' if name == run else f'{name} '}step {hit.step:<4} {hit.place:<9} {hit.excerpt}"
            for name, hit in hits
        ]
        print_result("\n".join(lines) or "It is nowhere in the run.")
    if not hits:
        raise typer.Exit(FAILED)


async def _search(name: str, text: str, store: str | None) -> "list[tuple[str, SearchHit]]":
    """A parent or a batch is searched with all its runs."""
    from webtools_gui.analysis.search import search_run
    from webtools_gui.model.batch import member_ids_of
    from webtools_gui.runs.view import RunView

    async with opened_run(name, store) as view:
        hits = [(name, hit) for hit in await search_run(view, text)]
        for each in member_ids_of(view.run):
            if await view.reader.load_run(each):
                found = await search_run(await RunView.open(view.reader, each), text)
                hits += [(name + each.removeprefix(view.run.id), hit) for hit in found]
        return hits
