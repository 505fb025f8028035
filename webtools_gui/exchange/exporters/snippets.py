"""One element's locator as a line of each export's language, to paste into a script of that kind."""

from collections.abc import Callable

from webtools_gui.exchange.exporters.csharp import CSharp, finder_of
from webtools_gui.exchange.exporters.language import flat
from webtools_gui.exchange.exporters.locators import locator_of
from webtools_gui.exchange.exporters.python import Python
from webtools_gui.exchange.exporters.script import CannotExportError, Script
from webtools_gui.exchange.exporters.typescript import TypeScript
from webtools_gui.exchange.exporters.webtools_python import target_argument
from webtools_gui.model.operation import Place
from webtools_gui.model.sequence import Sequence
from webtools_gui.model.target import Target

LANGUAGES: dict[str, Callable[[Target, Script], str]] = {
    "Playwright (Python)": lambda target, script: flat(Python().layout(locator_of(target, script))),
    "Playwright (TypeScript)": lambda target, script: flat(TypeScript().layout(locator_of(target, script))),
    "WebTools (Python)": lambda target, script: flat(Python().layout(target_argument(target, script))),
    "WebTools.NET (C#)": lambda target, script: flat(
        CSharp().layout(finder_of(Place(target=target), script))
    ),
    "Sequence (JSON)": lambda target, _: target.model_copy(update={"fingerprint": None}).model_dump_json(),
}


def snippets_of(target: Target, language: str) -> list[str]:
    """A line for each locator, best first. Raises `CannotExportError` with the reason if there is none."""
    if not target.locators:
        raise CannotExportError("no locator reaches it alone. It may be in a closed shadow root")
    singles = (target.model_copy(update={"locators": (each,), "imported": False}) for each in target.locators)
    return list(dict.fromkeys(LANGUAGES[language](each, Script(Sequence())) for each in singles))
