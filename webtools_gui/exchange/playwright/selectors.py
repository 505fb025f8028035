"""A selector such as `internal:role=button[name="Buy"i] >> nth=0`: in words, and as a target."""

import json
import re
from typing import NamedTuple

from webtools_gui.model.target import Fingerprint, Locator, LocatorKind, Target
from webtools_gui.model.text import quote

_QUOTED = r""""(?:\\.|[^"\\])*\""""
_PIECE = re.compile(rf"""(?:{_QUOTED}|'(?:\\.|[^'\\])*'|(?!>>).)+""", re.S)
_ENGINE = re.compile(r"([\w:-]+)=(.*)", re.S)
_WORDS = re.compile(rf"({_QUOTED})([is]?)")
_ATTRIBUTE = re.compile(rf"\[([\w-]+)=({_QUOTED}[is]?|/.*?/\w*|[^\]]*)\]")
_BY_WORDS = {"internal:text": LocatorKind.TEXT, "internal:label": LocatorKind.LABEL, "text": LocatorKind.TEXT}
_BY_ATTRIBUTE = {"placeholder": "placeholder", "alt": "alt_text", "title": "title"}
_ENTER_FRAME = ("internal:control", "enter-frame")


class _Part(NamedTuple):
    engine: str
    body: str


def _parts(selector: str) -> list[_Part]:
    parts = []
    for piece in filter(None, (found[0].removeprefix(">").strip() for found in _PIECE.finditer(selector))):
        if found := _ENGINE.fullmatch(piece):
            parts.append(_Part(found[1], found[2]))
        else:
            parts.append(_Part("xpath" if piece.startswith(("//", "..", "(/")) else "css", piece))
    return parts


def _words(body: str) -> tuple[str | None, bool]:
    """The text, or None for a pattern, and whether it must match exactly."""
    if not (found := _WORDS.fullmatch(body)):
        return None if body.startswith("/") else body.strip("'"), False
    try:
        return json.loads(found[1], strict=False), found[2] != "i"
    except ValueError:
        return found[1][1:-1], found[2] != "i"


def spell_locator(selector: str, *, as_python: bool = True) -> str:
    """Return a selector as code.

    As the program may have written it, such as `get_by_role("button", name="Buy").first`.
    """

    def call(name: str, first: str = "", /, **options: str | None) -> str:
        given = {key: value for key, value in options.items() if value}
        if as_python:
            rest = [f"{key}={value}" for key, value in given.items()]
        else:
            name = _camel(name)
            rest = ["{ " + ", ".join(f"{_camel(k)}: {v}" for k, v in given.items()) + " }"] if given else []
        return f"{name}({', '.join(filter(None, [first, *rest]))})"

    def text(body: str) -> tuple[str, str | None]:
        words, is_exact = _words(body)
        return body if words is None else quote(words), (
            "True" if as_python else "true"
        ) if is_exact else None

    def spell(engine: str, body: str) -> str:
        attributes = dict(_ATTRIBUTE.findall(body))
        key, value = next(iter(attributes.items()), ("", ""))
        if engine == "internal:role":
            name, exact = text(attributes.pop("name")) if "name" in attributes else (None, None)
            states = {k.replace("-", "_"): v.title() if as_python else v for k, v in attributes.items()}
            return call("get_by_role", quote(body.partition("[")[0]), name=name, **states, exact=exact)
        if engine in ("internal:text", "internal:label"):
            return call(f"get_by_{engine.partition(':')[2]}", text(body)[0], exact=text(body)[1])
        if engine == "internal:testid":
            return call("get_by_test_id", text(value)[0])
        if engine == "internal:attr" and key in _BY_ATTRIBUTE:
            return call(f"get_by_{_BY_ATTRIBUTE[key]}", text(value)[0], exact=text(value)[1])
        if engine in ("internal:has-text", "internal:has-not-text"):
            return call("filter", "", **{engine.partition(":")[2].replace("-", "_"): text(body)[0]})
        if engine == "internal:has":
            return call("filter", has=spell_locator(_words(body)[0] or "", as_python=as_python))
        if end := {("nth", "0"): "first", ("nth", "-1"): "last", _ENTER_FRAME: "content_frame"}.get(
            (engine, body)
        ):
            return end if as_python else call(end)
        if engine == "nth":
            return call("nth", body)
        return call("locator", quote(body if engine == "css" else f"{engine}={body}"))

    return ".".join(spell(*part) for part in _parts(selector) if part.engine != "internal:describe")


def _camel(name: str) -> str:
    return re.sub(r"_(\w)", lambda found: found[1].upper(), name)


def target_of(selector: str) -> Target:
    """Return a target that matches what the selector does."""
    frames: list[str] = []
    chain: list[_Part] = []
    for part in _parts(selector):
        if part == _ENTER_FRAME:
            frames.append(_as_css(chain))
            chain = []
        elif part.engine != "internal:describe":
            chain.append(part)
    locator = _locator_of(chain) or Locator(kind=LocatorKind.CSS, value=_as_css(chain))
    mark = fingerprint_of_selector(selector)
    return Target(
        locators=(locator,), frames=tuple(frames), fingerprint=mark if mark.text else None, imported=True
    )


def fingerprint_of_selector(selector: str) -> Fingerprint:
    """What a selector says of the element that it is meant for."""
    facts: dict[str, str] = {}
    for engine, body in _parts(selector):
        attributes = {key: _words(value)[0] or value.strip("/i") for key, value in _ATTRIBUTE.findall(body)}
        if engine == "internal:role":
            facts = {"role": body.partition("[")[0], "text": attributes.get("name", "")}
        elif engine in _BY_WORDS:
            facts = {"text": _words(body)[0] or body.strip("/i")}
        elif engine in ("internal:testid", "internal:attr"):
            facts = {
                "test_id" if engine == "internal:testid" else "text": next(iter(attributes.values()), "")
            }
        elif engine == "css":
            last = re.split(r"[\s>+~]+(?![^\[(]*[\])])", body)[-1]
            found = {"tag": r"^([a-z]\w*)", "id": r"#([\w-]+)", "text": r"""text(?:-is)?\(["'](.*?)["']\)"""}
            facts = {key: match[1] for key, pattern in found.items() if (match := re.search(pattern, last))}
            facts |= {
                key: attributes[key] for key in ("name", "placeholder", "type", "id") if key in attributes
            }
    return Fingerprint.model_validate(facts)


def _as_css(chain: list[_Part]) -> str:
    """Playwright reads what follows `>>` in a CSS selector as a selector of its own."""
    spelled = [body if engine == "css" else f"{engine}={body}" for engine, body in chain]
    return " >> ".join([*([":root"] if not chain or chain[0].engine != "css" else []), *spelled])


def _locator_of(chain: list[_Part]) -> Locator | None:
    """Return the selector's target, or None if a part has no counterpart among our locators."""
    locator = None
    for engine, body in chain:
        attributes = {key: _words(value)[0] for key, value in _ATTRIBUTE.findall(body)}
        name, value = None, None
        quoted = dict(_ATTRIBUTE.findall(body))
        words = body if engine in _BY_WORDS else quoted.get("name") or quoted.get("placeholder")
        is_loose = engine not in ("css", "xpath") and words is not None and not _words(words)[1]
        if engine in ("css", "xpath"):
            kind, value = LocatorKind(engine), body
        elif engine in _BY_WORDS:
            kind, value = _BY_WORDS[engine], _words(body)[0]
        elif engine == "internal:role" and attributes.keys() <= {"name"} and all(attributes.values()):
            kind, value, name = LocatorKind.ROLE, body.partition("[")[0], attributes.get("name")
        elif engine == "internal:testid":
            kind, value = LocatorKind.TEST_ID, attributes.get("data-testid")
        elif engine == "internal:attr":
            kind, value = LocatorKind.PLACEHOLDER, attributes.get("placeholder")
        if not value:
            return None
        locator = Locator(kind=kind, value=value, name=name, within=locator, loose=is_loose)
    return locator
