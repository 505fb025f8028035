"""A target as Playwright's chain of calls."""

from dataclasses import replace

from webtools_gui.exchange.exporters.code import Call, Expression, Let, Member, Name, call
from webtools_gui.exchange.exporters.language import Language, around
from webtools_gui.exchange.exporters.script import CannotExportError, Script
from webtools_gui.model.target import Locator, LocatorKind, Target

PAGE = Name("page")
INDEX_ONLY = (
    "it has only an index. Replay it once, with `webtools run FILE --record OUT.webtools`, and export that"
)

_BY_WORDS = {
    LocatorKind.LABEL: "get_by_label",
    LocatorKind.PLACEHOLDER: "get_by_placeholder",
    LocatorKind.TEXT: "get_by_text",
}
_NOUNS = {"link": "link", "button": "button", "checkbox": "checkbox", "radio": "radio", "combobox": "list"}
_TAG_NOUNS = {"a": "link", "button": "button", "select": "list", "input": "field", "textarea": "field"}


def locator_of(target: Target | None, script: Script) -> Expression:
    if target is None:
        raise CannotExportError(INDEX_ONLY)
    if not target.locators:
        raise CannotExportError("no locator reaches its element, which may be in a closed shadow root")
    root: Expression = PAGE
    for frame in target.frames:
        root = call(root, "frame_locator", script.words(frame))
    if not target.imported:
        return _chain(target.locators[0], root, script)
    # Another tool checked only its own selectors. The locators by name are guesses at a role.
    if exact := [way for way in target.locators if way.kind in (LocatorKind.CSS, LocatorKind.XPATH)]:
        return _chain(exact[0], root, script)
    either, *others = (_chain(way, root, script) for way in target.locators)
    for other in others:
        either = call(either, "or_", other)
    return Member(either, "first") if others else either


def named(locator: Expression, target: Target | None, script: Script, language: Language) -> Name:
    """Give a locator a variable, and its parts too where one line cannot hold it."""
    mark = target and target.fingerprint
    words = (mark.text or mark.placeholder or mark.name) if mark else ""
    noun = (_NOUNS.get(mark.role) or _TAG_NOUNS.get(mark.tag)) if mark else None
    return _let(locator, script.variable(words, noun or "element"), script, language)


def _let(locator: Expression, name: Name, script: Script, language: Language) -> Name:
    def shortened(part: Expression, *, is_argument: bool) -> Expression:
        simple = isinstance(part, Call) and isinstance(part.on, Name) and is_argument
        if simple or not isinstance(part, Call | Member):
            return part
        return _let(part, script.variable(_noun_of(part)), script, language)

    if not language.fits(around(f"const {name.id} = ", language.layout(locator), ";")):
        if isinstance(locator, Member):
            locator = replace(locator, on=shortened(locator.on, is_argument=False))
        elif isinstance(locator, Call) and locator.on is not None:
            locator = Call(
                shortened(locator.on, is_argument=False),
                locator.name,
                tuple(shortened(argument, is_argument=True) for argument in locator.args),
                {key: shortened(value, is_argument=True) for key, value in locator.options.items()},
            )
    script.add(Let(name, locator))
    return name


def _noun_of(scope: Expression) -> str:
    match scope:
        case Call(name="frame_locator"):
            return "frame"
        case Call(name="get_by_role", args=(str(role),)):
            return role
        case Call(name="filter", on=Call() as filtered):
            return _noun_of(filtered)
        case _:
            return "scope"


def _chain(locator: Locator, root: Expression, script: Script) -> Call:
    scope = _chain(locator.within, root, script) if locator.within else root
    value = script.words(locator.value)
    match locator.kind:
        case LocatorKind.TEST_ID:
            found = call(scope, "get_by_test_id", value)
        case LocatorKind.ROLE if locator.name is None:
            found = call(scope, "get_by_role", value)
        case LocatorKind.ROLE:
            found = call(scope, "get_by_role", value, name=script.words(locator.name or ""), exact=True)
        case LocatorKind.CSS:
            found = call(scope, "locator", value)
        case LocatorKind.XPATH:
            found = call(scope, "locator", script.words(f"xpath={locator.value}"))
        case _:
            found = call(scope, _BY_WORDS[locator.kind], value, exact=True)
    return call(found, "filter", has=_chain(locator.has, root, script)) if locator.has else found
