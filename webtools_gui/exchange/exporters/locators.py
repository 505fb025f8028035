"""A target as Playwright's chain of calls."""

import re
from dataclasses import replace
from functools import partial

from webtools_gui.exchange.exporters.code import Call, Expression, Let, Member, Name, call, helper
from webtools_gui.exchange.exporters.language import Language, around
from webtools_gui.exchange.exporters.script import CannotExportError, NoTargetError, Script
from webtools_gui.model.target import Locator, LocatorKind, Target

PAGE = Name("page")
AGREED = "agreed"
_INDEX_ONLY = (
    "it has only an index. Replay it once, with `webtools run FILE --record OUT.webtools`, and export that. "
    "If this is such a recording already, the page was too slow to name the element: give the step a Target"
)

_LONGEST_CHAIN = 20
_BY_WORDS = {
    LocatorKind.LABEL: "get_by_label",
    LocatorKind.PLACEHOLDER: "get_by_placeholder",
    LocatorKind.TEXT: "get_by_text",
}
_NOUNS = {"link": "link", "button": "button", "checkbox": "checkbox", "radio": "radio", "combobox": "list"}
_TAG_NOUNS = {"a": "link", "button": "button", "select": "list", "input": "field", "textarea": "field"}


def locator_of(target: Target | None, script: Script) -> Expression:
    if target is None:
        raise NoTargetError(_INDEX_ONLY)
    if not target.locators:
        raise CannotExportError("no locator reaches its element, which may be in a closed shadow root")
    if len(target.frames) > _LONGEST_CHAIN:
        raise CannotExportError(f"its element is more than {_LONGEST_CHAIN} frames deep")
    root: Expression = PAGE
    for frame in target.frames:
        root = call(root, "frame_locator", script.words(frame))
    if not target.imported:
        return _chain(target.locators[0], root, script, is_template=target.edited)
    # Another tool's selectors may disagree, and the locators by name are guesses at a role.
    ways = target.locators[:_LONGEST_CHAIN]
    by_words: list[Expression] = [_chain(way, root, script) for way in ways if way.matches_by_text]
    by_markup: list[Expression] = [_chain(way, root, script) for way in ways if not way.matches_by_text]
    if by_markup and len(ways) > 1:
        return helper(AGREED, by_words, by_markup)
    either, *others = by_words or by_markup
    for other in others:
        either = call(either, "or_", other)
    return Member(either, "first") if others else either


def is_chosen_live(locator: Expression) -> bool:
    """Return whether it asks the page which of several ways to go, and so holds for one step only."""
    return isinstance(locator, Call) and locator.name == AGREED


def named(locator: Expression, target: Target | None, script: Script, language: Language) -> Name:
    """Give a locator a variable, and its parts too where one line cannot hold it."""
    mark = target and target.fingerprint
    if mark and (words := mark.text or mark.placeholder or mark.name or mark.id):
        noun = _NOUNS.get(mark.role) or _TAG_NOUNS.get(mark.tag) or "element"
        return _let(locator, (words, noun), script, language)
    return _let(locator, _title_of(locator), script, language)


def _let(locator: Expression, title: tuple[str, str], script: Script, language: Language) -> Name:
    def shortened(part: Expression, *, is_argument: bool) -> Expression:
        simple = isinstance(part, Call) and isinstance(part.on, Name) and is_argument
        if simple or not isinstance(part, Call | Member):
            return part
        return _let(part, _title_of(part), script, language)

    def on_one_line(way: Expression) -> Expression:
        fits = language.fits(around("", language.layout(way), ","), depth=2)
        return way if fits else _let(way, _title_of(way), script, language)

    if isinstance(locator, Call) and is_chosen_live(locator):
        lists = [[on_one_line(way) for way in ways] for ways in locator.args if isinstance(ways, list)]
        script.add(Let(name := script.variable(*title), helper(AGREED, *lists)))
        return name
    if known := script.variable_for(locator):
        return known
    name, short = script.variable(*title), locator
    if not language.fits(around(f"const {name.id} = ", language.layout(locator), ";")):
        if isinstance(locator, Member):
            short = replace(locator, on=shortened(locator.on, is_argument=False))
        elif isinstance(locator, Call) and locator.on is not None:
            short = Call(
                shortened(locator.on, is_argument=False),
                locator.name,
                tuple(shortened(argument, is_argument=True) for argument in locator.args),
                {key: shortened(value, is_argument=True) for key, value in locator.options.items()},
            )
    script.define(name, locator, short)
    return name


def _title_of(locator: Expression) -> tuple[str, str]:
    """The words and the noun of a variable's name, such as `birch_row`."""
    match locator:
        case Call(name="frame_locator", args=(str(selector),)):
            return re.sub(r"i?frame|\w+=|nth-\w+|https?", "", selector), "frame"
        case Call(name="filter", on=Call(name="get_by_role", args=(str(role),)), options={"has": inner}):
            return _title_of(inner)[0], role
        case Call(name="get_by_role", args=(str(role),), options={"name": str(words)}):
            return words, _NOUNS.get(role, role)
        case Call(name="get_by_role", args=(str(role),)):
            return "", f"{role}s"
        case Call(name="get_by_text", args=(str(words),)):
            return words, "text"
        case Call(name="filter", on=inner, options={"visible": True}) if inner:
            return _title_of(inner)[0], "matches"
        case Member(on=Call(name="filter", on=inner)) if inner:
            return _title_of(inner)
        case _:
            return "", "element"


def _chain(locator: Locator, root: Expression, script: Script, *, is_template: bool = False) -> Call | Member:
    chain = partial(_chain, root=root, script=script, is_template=is_template)
    scope = chain(locator.within) if locator.within else root
    value, exact = script.words(locator.value), None if locator.loose else True
    words = (script.value if is_template else script.words)(locator.words or "")
    match locator.kind:
        case LocatorKind.TEST_ID:
            found = call(scope, "get_by_test_id", words)
        case LocatorKind.ROLE if locator.name is None:
            found = call(scope, "get_by_role", value)
        case LocatorKind.ROLE:
            found = call(scope, "get_by_role", value, name=words, exact=exact)
        case LocatorKind.CSS:
            found = call(scope, "locator", value)
        case LocatorKind.XPATH:
            found = call(scope, "locator", script.words(f"xpath={locator.value}"))
        case _:
            found = call(scope, _BY_WORDS[locator.kind], words, exact=exact)
    found = call(found, "filter", has=chain(locator.has)) if locator.has else found
    if not locator.place:
        return found
    place, count = locator.place
    if place in (1, count):
        return Member(found, "first" if place == 1 else "last")
    return call(found, "nth", place - 1)
