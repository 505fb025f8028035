"""TypeScript, as a test for Playwright's runner."""

import re

from webtools_gui.exchange.exporters.code import (
    Assign,
    Call,
    Collect,
    Comment,
    Do,
    Expression,
    Let,
    Name,
    Refuse,
    Statement,
)
from webtools_gui.exchange.exporters.language import (
    Brackets,
    Language,
    Layout,
    around,
    camel_case,
    escaped,
    flat,
    quote_for,
)
from webtools_gui.exchange.exporters.locators import is_chosen_live
from webtools_gui.exchange.exporters.playwright_steps import TIMEOUT_MS, playwright_script
from webtools_gui.exchange.exporters.script import Export
from webtools_gui.exchange.exporters.templating import helpers_for, render_template
from webtools_gui.model.sequence import Sequence

_RENAMED = {
    "or_": "or",
    "to_have_url": "toHaveURL",
    "expect_event": "waitForEvent",
    "expect_navigation": "waitForNavigation",
}
_METHODS_HERE = ("context", "first", "last")
_IMMEDIATE = ("set_default_timeout",)
_TYPES = ("Dialog", "Frame", "Locator", "Page", "Request", "Response")


class TypeScript(Language):
    width = 100
    indent = "  "
    comment_mark = "//"
    wrapper_width = len("await Promise.all([page.waitForNavigation(), ]);")

    def spell(self, name: str) -> str:
        return _RENAMED.get(name) or camel_case(name)

    def member(self, name: str) -> str:
        return self.spell(name) + ("()" if name in _METHODS_HERE else "")

    def text(self, parts: tuple[str | Name, ...]) -> str:
        if not any(isinstance(part, Name) for part in parts):
            literal = "".join(map(str, parts))
            return (quote := quote_for(literal)) + escaped(literal, quote) + quote
        pieces = (
            f"${{{self.spell(part.id)}}}"
            if isinstance(part, Name)
            else escaped(part, "`").replace("${", "\\${")
            for part in parts
        )
        return f"`{''.join(pieces)}`"

    def options(self, options: dict[str, Expression]) -> list[Layout]:
        return [self.mapping({camel_case(key): value for key, value in options.items()})] if options else []

    def mapping(self, items: dict[str, Expression]) -> Layout:
        pairs = [around(f"{self._key(key)}: ", self.layout(value)) for key, value in items.items()]
        return Brackets("{", pairs, "}", " " if pairs else "")

    def as_statement(self, action: Call) -> Layout:
        return around("await " if action.name not in _IMMEDIATE else "", self.layout(action), ";")

    def lines_of(self, statement: Statement) -> list[str]:
        match statement:
            case Comment():
                return self.comment(statement)
            case Let(name, value):
                start = f"const {self.spell(name.id)} = " + ("await " if is_chosen_live(value) else "")
                return self.wrap(around(start, self.layout(value), ";"))
            case Assign(name, value):
                return self.wrap(around(f"{self.spell(name.id)} = ", self.as_statement(value)))
            case Collect(records):
                return self.wrap(around("records.push(...(await ", self.layout(records), "));"))
            case Refuse(message):
                return self.wrap(Brackets("throw new Error(", [self.layout(message)], ");"))
            case Do():
                return self.wrap(self._action(statement))

    def _action(self, statement: Do) -> Layout:
        if not statement.waits and not statement.finishing:
            return self.as_statement(statement.action)
        action = self.layout(statement.action)
        if statement.waits:
            action = Brackets("Promise.all([", [*map(self.layout, statement.waits), action], "])")
        if finishing := statement.finishing:
            self.called.add(name := self.spell(finishing.name))
            action = Brackets(
                f"{name}(", ["page", around("() => ", action), *self.options(finishing.options)], ")"
            )
        return around(("[page] = " if statement.opens_tab else "") + "await ", action, ";")

    def _key(self, key: str) -> str:
        if key == "__proto__":  # Written plainly, it would set the object's prototype.
            return '["__proto__"]'
        return key if re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII) else self.text((key,))


def playwright_typescript(sequence: Sequence) -> Export:
    language = TypeScript()
    script = playwright_script(sequence, language)
    body = language.body(script.paragraphs)
    helpers = helpers_for(language.called | {"findBrowser", "statusOf"}, "helpers.ts.in")
    text = render_template(
        "playwright.ts.jinja",
        title=flat(language.layout(" ".join(sequence.title.split()) or "recorded steps")),
        types=[name for name in _TYPES if any(re.search(rf": {name}\b", source) for source in helpers)],
        body=body,
        collects=script.collects,
        helpers=helpers,
        viewport=script.viewport,
        emulation={
            camel_case(name): flat(language.layout(value))
            for name, value in sequence.needed_emulation.options.items()
        },
        timeout=TIMEOUT_MS,
    )
    return Export(text, tuple(script.problems))
