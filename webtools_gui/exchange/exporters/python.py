"""Python, laid out as ruff's formatter would leave it."""

import re

from webtools_gui.exchange.exporters.code import (
    Assign,
    Collect,
    Comment,
    Do,
    Expression,
    Let,
    Name,
    Refuse,
    Statement,
    call,
    helper,
)
from webtools_gui.exchange.exporters.language import Brackets, Language, Layout, around, quote_for
from webtools_gui.exchange.exporters.playwright_steps import TIMEOUT_MS, playwright_script
from webtools_gui.exchange.exporters.script import Export, Script
from webtools_gui.exchange.exporters.templating import helpers_for, render_template
from webtools_gui.model.sequence import Sequence

_MODULES = ("asyncio", "json", "math", "os", "re", "shutil", "sys", "time")
_STANDARD_NAMES = {
    "contextlib": ("contextmanager", "suppress"),
    "functools": ("reduce",),
    "urllib.parse": ("unquote", "urljoin", "urlsplit"),
}
_PLAYWRIGHT_NAMES = ("Error", "Page", "expect", "sync_playwright")


class Python(Language):
    width = 88
    indent = "    "
    comment_mark = "#"
    true_and_false = ("True", "False")

    def spell(self, name: str) -> str:
        return name

    def text(self, parts: tuple[str | Name, ...]) -> str:
        literal = "".join(part for part in parts if isinstance(part, str))
        quote = quote_for(literal)
        if not any(isinstance(part, Name) for part in parts):
            return quote + _escaped(literal, quote) + quote
        pieces = (
            f"{{{part.id}}}"
            if isinstance(part, Name)
            else re.sub(r"[{}]", r"\g<0>\g<0>", _escaped(part, quote))
            for part in parts
        )
        return f"f{quote}{''.join(pieces)}{quote}"

    def options(self, options: dict[str, Expression]) -> list[Layout]:
        return [around(f"{key}=", self.layout(value)) for key, value in options.items()]

    def lines_of(self, statement: Statement) -> list[str]:
        match statement:
            case Comment():
                return self.comment(statement)
            case Let(name, value) | Assign(name, value):
                return self.wrap(around(f"{name.id} = ", self.layout(value)))
            case Collect(records):
                return self.wrap(around("records += ", self.layout(records)))
            case Refuse(message):
                return self.wrap(around("raise ", self.layout(helper("NotImplementedError", message))))
            case Do():
                return self._action(statement)

    def _action(self, statement: Do) -> list[str]:
        managers = [self.layout(wait) for wait in (statement.finishing, *statement.waits) if wait]
        if not managers:
            return self.wrap(self.as_statement(statement.action))
        if statement.opens_tab:
            managers[0] = around("", managers[0], " as open_tab")
        head = Brackets("with ", managers, ":")
        if not self.fits(head):
            head = Brackets("with (", managers, "):")
        lines = self.wrap(around("with ", managers[0], ":") if len(managers) == 1 else head)
        return [
            *lines,
            *self.wrap(self.layout(statement.action), 1),
            *(["page = open_tab.value"] if statement.opens_tab else []),
        ]


def playwright_python(sequence: Sequence) -> Export:
    return _playwright(sequence, "playwright.py.jinja", {"launch"})


def pytest_file(sequence: Sequence) -> Export:
    return _playwright(sequence, "pytest.py.jinja", {"launch", "status_of"})


def imports_for(source: str) -> list[str]:
    """The standard library's imports for our own fixed code."""
    lines = [f"import {module}" for module in _MODULES if re.search(rf"\b{module}\.\w", source)]
    for module, names in _STANDARD_NAMES.items():
        if used := [name for name in names if re.search(rf"\b{name}\b", source)]:
            lines.append(f"from {module} import {', '.join(used)}")
    return lines


def title_of(script: Script, language: Language) -> list[str]:
    return language.comment(Comment(script.sequence.title))


def _playwright(sequence: Sequence, template: str, always: set[str]) -> Export:
    language = Python()
    script = playwright_script(sequence, language)
    body = language.body(script.paragraphs)
    helpers = helpers_for(language.called | always, "settings.py.in", "helpers.py.in")
    fixed = "\n".join(helpers) + (" json.dumps" if script.collects else "")
    unused = {"Error": not re.search(r"\bError\b", fixed), "expect": "expect" not in language.called}
    text = render_template(
        template,
        title=title_of(script, language),
        name=script.test_name,
        imports=imports_for(fixed),
        playwright_names=[name for name in _PLAYWRIGHT_NAMES if not unused.get(name)],
        body=body,
        collects=script.collects,
        helpers=helpers,
        context=_new_context(script, language),
        timeout=TIMEOUT_MS,
    )
    return Export(text, tuple(script.problems))


def _new_context(script: Script, language: Python) -> list[str]:
    """The lines that make the browser context, which are two levels deep."""
    viewport: Expression = dict(zip(("width", "height"), script.viewport, strict=True))
    made = call(Name("browser"), "new_context", viewport=viewport, **script.sequence.needed_emulation.options)
    return language.wrap(around("context = ", language.layout(made)), 1)


def _escaped(text: str, quote: str) -> str:
    return "".join("\\" + char if char == quote else repr(char)[1:-1] for char in text)
