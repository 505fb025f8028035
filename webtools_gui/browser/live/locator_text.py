"""A locator as a person types it: Playwright's calls in Python, TypeScript or C#, or else CSS or XPath.

The text is parsed, and never run.
"""

import re
from ast import literal_eval
from typing import Any

from playwright.async_api import Frame, FrameLocator, Locator, Page

from webtools_gui.model.errors import WebToolsError

LONGEST = 2000
_DEEPEST = 20
_BEGINNING = re.compile(r"(await\s+)?(\w+\.)*(get_?by_?\w+|locator|frame_?locator)\s*\(", re.IGNORECASE)
_TOKEN = re.compile(
    r"""\s*(?:(?P<text>r?"(?:\\.|[^"\\])*"|r?'(?:\\.|[^'\\])*'|`[^`]*`)"""
    r"|(?P<pattern>/(?:\\.|[^/\\])+/[a-z]*)|(?P<number>-?\d+)|(?P<word>\w+)|(?P<sign>\S))"
)
_CALLS = (
    *("get_by_role", "get_by_text", "get_by_label", "get_by_placeholder", "get_by_alt_text", "get_by_title"),
    *("get_by_test_id", "locator", "frame_locator", "filter", "nth", "and_", "or_"),
)
_PROPERTIES = ("first", "last", "content_frame", "owner")
_METHODS = {name.replace("_", ""): name for name in (*_CALLS, *_PROPERTIES)}
_CONSTANTS = {"true": True, "false": False, "re.I": re.IGNORECASE, "re.IGNORECASE": re.IGNORECASE}


class LocatorTextError(WebToolsError):
    """The text is no locator."""


def locator_from(text: str, page: Page | Frame, *, with_hidden: bool = False) -> Locator:
    """`with_hidden` has a role match hidden elements too, as every other locator does."""
    text = text.strip().removesuffix(";")
    if len(text) > LONGEST:
        raise LocatorTextError(f"A locator may have at most {LONGEST:,} characters.")
    if not _BEGINNING.match(text):
        return page.locator(f"xpath={text}" if text.startswith(("/", "./", "(")) else text)
    reader = _Reader(text.removeprefix("await "), page, with_hidden)
    try:
        found: Locator | FrameLocator = reader.chain(0)
    except (TypeError, ValueError, SyntaxError, AttributeError, re.error) as error:
        raise LocatorTextError(f"Playwright does not take these arguments: {error}") from None
    if reader.ahead:
        raise LocatorTextError(f"The locator should end before {reader.ahead}")
    if isinstance(found, FrameLocator):
        raise LocatorTextError("That is a frame. Add what to find in it, such as .locator('button').")
    return found


class _Reader:
    def __init__(self, text: str, page: Page | Frame, with_hidden: bool) -> None:
        self._tokens = [(found.lastgroup, found[found.lastgroup or 0]) for found in _TOKEN.finditer(text)][
            ::-1
        ]
        self._page = page
        self._with_hidden = with_hidden

    @property
    def ahead(self) -> str:
        return self._tokens[-1][1] if self._tokens else ""

    def chain(self, depth: int) -> Any:
        if depth > _DEEPEST:
            raise LocatorTextError(f"A locator may be nested at most {_DEEPEST} deep.")
        found: Any = self._page
        while True:
            word = self._next()[1]
            name = _METHODS.get(word.replace("_", "").lower())
            if name in _CALLS:
                self._expect("(")
                arguments, options = self._arguments(")", depth)
                options |= {"include_hidden": True} if self._with_hidden and name == "get_by_role" else {}
                found = getattr(found, name)(*arguments, **options)
            elif name:
                found = getattr(found, name)
                if self._skip("("):
                    self._expect(")")
            elif found is self._page and self.ahead == ".":
                pass  # `page`, or whatever else the program calls it
            elif found is not self._page and self.ahead == "(" and depth == 0:
                self._tokens.clear()  # `.click()` and its like, pasted with the rest of the line
                return found
            else:
                raise LocatorTextError(f"{word} is not a way to find an element.")
            if not self._skip("."):
                return found

    def _arguments(self, closing: str, depth: int) -> tuple[list[Any], dict[str, Any]]:
        arguments, options = list[Any](), dict[str, Any]()
        while not self._skip(closing):
            if self._skip("new"):
                self._expect("(")
                self._expect(")")
            if self._skip("{"):
                options |= self._arguments("}", depth + 1)[1] if depth <= _DEEPEST else {}
            elif len(self._tokens) > 1 and self._tokens[-2][1] in ("=", ":"):
                key = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", self._next()[1].strip("'\"")).lower()
                self._next()
                options[key] = self._value(depth)
            else:
                arguments.append(self._value(depth))
            if self.ahead != closing:
                self._expect(",")
        return arguments, options

    def _value(self, depth: int) -> Any:
        kind, token = self._next()
        if kind == "text":
            return token[1:-1] if token[0] == "`" else literal_eval(token)
        if kind == "number":
            return int(token)
        if kind == "pattern":
            source, _, flags = token[1:].rpartition("/")
            return re.compile(source, re.IGNORECASE if "i" in flags else re.NOFLAG)
        if token in ("re", "AriaRole") and self._skip("."):
            member = self._next()[1]
            if member == "compile" and self._skip("(") and depth <= _DEEPEST:
                arguments, options = self._arguments(")", depth + 1)
                return re.compile(*arguments, **options)
            return _CONSTANTS.get(f"{token}.{member}", member.lower())
        if token.lower() in _CONSTANTS:
            return _CONSTANTS[token.lower()]
        if kind != "word" or self.ahead not in (".", "("):
            raise LocatorTextError(f"A value is expected at {token}. Text needs its quotes.")
        self._tokens.append((kind, token))
        return self.chain(depth + 1)

    def _next(self) -> tuple[str | None, str]:
        if not self._tokens:
            raise LocatorTextError("The locator is not finished.")
        return self._tokens.pop()

    def _skip(self, token: str) -> bool:
        if is_there := self.ahead == token:
            self._tokens.pop()
        return is_there

    def _expect(self, token: str) -> None:
        if (found := self._next()[1]) != token:
            raise LocatorTextError(f"{token} is expected before {found}")
