"""Read records from the page with a recipe, and derive a recipe from records."""

import asyncio
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from playwright.async_api import Error, Page

from webtools_gui.model.decision import Record
from webtools_gui.model.errors import WebToolsError
from webtools_gui.model.extraction import FieldRule, Recipe
from webtools_gui.model.text import quote

if TYPE_CHECKING:
    from webtools_gui.browser.session import BrowserSession

_SCRIPT = (Path(__file__).parent / "js" / "extraction.js").read_text(encoding="utf-8")
# Arguments and results cross as one JSON string, which is several times quicker than as objects.
_READ = f"(items, rules) => JSON.stringify(({_SCRIPT}).read(items, JSON.parse(rules)))"
_PROPOSE = f"records => JSON.stringify(({_SCRIPT}).propose(JSON.parse(records)))"
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


class RecipeError(WebToolsError):
    """A recipe does not fit the page."""


async def apply_recipe(session: "BrowserSession", recipe: Recipe) -> list[Record]:
    """The records that `recipe` gives. It waits for the first item, as an operation does for its target."""
    timeout_ms = session.options.timeout_ms
    async with session.borrow_page() as page:
        try:
            async with asyncio.timeout(timeout_ms / 1000):
                await page.locator(f"css={recipe.items}").first.wait_for(state="attached", timeout=0)
                records = await _read(page, recipe)
        except TimeoutError:
            raise RecipeError(
                f"Timeout after {timeout_ms} ms: nothing matches {quote(recipe.items)}"
            ) from None
        except (Error, re.error) as error:
            raise RecipeError(f"The recipe cannot be read: {str(error).splitlines()[0]}") from None
    if not any(_without_blanks(records)):
        raise RecipeError(
            f"The recipe's items are on the page, but none of its fields: {quote(recipe.items)}"
        )
    return records


async def derive_recipe(session: "BrowserSession", records: Sequence[Record]) -> Recipe | None:
    """A recipe that gives exactly `records` on this page, if one can be found."""
    if not all(_is_readable(value) for record in records for value in record.values()):
        return None
    async with session.borrow_page() as page:
        try:
            async with asyncio.timeout(session.options.timeout_ms / 1000):
                for proposal in json.loads(await page.evaluate(_PROPOSE, json.dumps(records))):
                    recipe = Recipe.model_validate(proposal)
                    if _without_blanks(await _read(page, recipe)) == _without_blanks(records):
                        return recipe
        except (Error, TimeoutError):
            pass  # The page has moved on or hangs. The records stand without a recipe.
    return None


async def _read(page: Page, recipe: Recipe) -> list[Record]:
    rules = json.dumps([dict(rule) for rule in recipe.fields])
    rows = json.loads(await page.locator(f"css={recipe.items}").evaluate_all(_READ, rules))
    return [
        {rule.name: _value_of(rule, texts) for rule, texts in zip(recipe.fields, row, strict=True)}
        for row in rows
    ]


def _value_of(rule: FieldRule, texts: list[str | None]) -> Any:
    values = [value for text in texts if text is not None and (value := _refine(rule, text)) is not None]
    return values if rule.many else next(iter(values), None)


def _refine(rule: FieldRule, text: str) -> str | int | float | None:
    if rule.pattern:
        match = re.search(rule.pattern, text)
        if not match or not match.lastindex:
            return None
        text = match[1] or ""
    if not rule.number:
        return text
    number = _NUMBER.fullmatch(text.replace(",", ""))
    return number and (float(number[0]) if number[1] else int(number[0]))


def _is_readable(value: Any) -> bool:
    """Return whether a rule could give this value: text, a number, or a list of them."""
    values = value if isinstance(value, list) else [value]
    return all(one is None or type(one) in (str, int, float) for one in values)


def _without_blanks(records: Sequence[Record]) -> list[Record]:
    return [
        {key: value for key, value in record.items() if value not in (None, "", [])} for record in records
    ]
