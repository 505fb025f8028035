"""Rewording a recorded target, and trying one on the live page."""

from collections.abc import Mapping
from typing import NamedTuple

from webtools_gui.brains.locating import look_for
from webtools_gui.browser.session import BrowserSession
from webtools_gui.matching.healing import Found, Lost
from webtools_gui.model import template
from webtools_gui.model.errors import RunError
from webtools_gui.model.target import ANY_ROW, Fingerprint, Locator, LocatorKind, Target
from webtools_gui.model.text import shorten


class LocatorText(NamedTuple):
    """What a person may change of a locator. The words are templates."""

    words: str
    """Those of the element or, if the locator has none, its selector."""
    loose: bool
    inside: str
    """Those of its row, card or section. With none, it may be anywhere."""
    loose_inside: bool


class TargetCheck(NamedTuple):
    """What a target comes to on the live page."""

    matches: int
    """How many elements its locator matches."""
    element: int | None
    """The index of the listed element that a replay would use."""
    is_found: bool
    remark: str
    """What a replay would match, or why it would stop."""


def wording_of(target: Target, locator: Locator) -> LocatorText:
    """Return the editable words of a target.

    A recorded element is held to the row or card of its fingerprint, which is shown as its place.
    """
    escape = str if target.edited else template.escape
    scope, mark = _text_scope(locator), target.fingerprint or Fingerprint()
    if scope:
        inside = scope.words or ""
    else:
        is_held = not (locator.within or locator.place or mark.href or _is_selector(locator))
        inside = mark.place.rpartition(" · ")[2] if is_held else ""
    words = locator.value if _is_selector(locator) else escape(locator.words or "")
    return LocatorText(words, locator.loose, escape(inside), bool(scope and scope.loose))


def reworded(target: Target, locator: Locator, wording: LocatorText) -> Target:
    """The target that goes by `locator` alone, with these words. Raises `RunError` if they cannot work."""
    words, inside = wording.words.strip(), wording.inside.strip()
    if any(isinstance(part, template.Secret) for part in template.parse(f"{words} {inside}")):
        raise RunError("A locator cannot hold a secret")
    if not words and locator.kind is not LocatorKind.ROLE:
        raise RunError("The locator needs words to look for")
    earlier = wording_of(target, locator)
    locator = locator if target.edited else locator.map_words(template.escape)
    if _is_selector(locator):
        if _parameters(words):
            raise RunError("A selector cannot hold a parameter. Put it in the words of the row or card.")
        own = locator.model_copy(update={"value": words})
    else:
        own = locator.saying(words) if words else locator.model_copy(update={"name": None})
        own = own.model_copy(update={"loose": wording.loose and bool(words) and can_loosen(locator)})
    changes = {
        "within": _scope_with_text(locator, inside, wording.loose_inside),
        "place": locator.place if wording == earlier else None,  # It counted the matches of other words.
    }
    # Only its kind is kept of the fingerprint, as an export needs that to fill or click it.
    mark = target.fingerprint
    kind = mark and Fingerprint(tag=mark.tag, type=mark.type, role=mark.role)
    return Target(
        locators=(own.model_copy(update=changes),), frames=target.frames, fingerprint=kind, edited=True
    )


def can_loosen(locator: Locator) -> bool:
    return not _is_selector(locator) and locator.kind is not LocatorKind.TEST_ID


def implied_defaults(earlier: LocatorText, wording: LocatorText) -> dict[str, str]:
    """A parameter that takes the place of recorded words has them as its default."""
    defaults = {}
    for old, new in ((earlier.words, wording.words), (earlier.inside, wording.inside)):
        match template.parse(old), template.parse(new.strip()):
            case [str(recorded)], [template.Parameter(name)]:
                defaults[name] = recorded
    return defaults


async def try_target(target: Target, session: BrowserSession, defaults: Mapping[str, str]) -> TargetCheck:
    """Look for it as a replay does, but once. Raises `RunError` if a parameter has no default."""
    names = [name for words in target.templates for name in _parameters(words)]
    if unset := [name for name in names if name not in defaults]:
        raise RunError(f"The parameter {unset[0]} has no default, so the matches cannot be counted.")
    target = target.map_templates(lambda words: template.fill(words, defaults))
    count = await session.count_of(target.model_copy(update={"locators": target.locators[:1]}))
    sighting = (await look_for([target], session))[target]
    if isinstance(sighting, Lost):
        why = sighting.problem or sighting.message
        return TargetCheck(count, None, False, f"On this page, a replay would stop: {why}.")
    if isinstance(sighting, Found) and (element := session.snapshot.element(sighting.index)):
        how = "heal to" if sighting.healing else "use"
        return TargetCheck(
            count, element.index, True, f"A replay would {how} {shorten(element.describe(), 160)}."
        )
    return TargetCheck(
        count, None, True, "A replay would use it, though it is not among the page's elements."
    )


def _parameters(words: str) -> list[str]:
    return [part.name for part in template.parse(words) if isinstance(part, template.Parameter)]


def _is_selector(locator: Locator) -> bool:
    return locator.kind in (LocatorKind.CSS, LocatorKind.XPATH)


def _text_scope(locator: Locator) -> Locator | None:
    """The part of a locator that holds the words of its row, card or section."""
    scope = locator.within and (locator.within.has or locator.within)
    return scope if scope and scope.words is not None and can_loosen(scope) else None


def _scope_with_text(locator: Locator, inside: str, loose: bool) -> Locator | None:
    within, worded = locator.within, _text_scope(locator)
    if not inside:
        return None if worded else within
    said = (
        (worded or Locator(kind=LocatorKind.TEXT, value=""))
        .saying(inside)
        .model_copy(update={"loose": loose})
    )
    if within and worded:
        return within.model_copy(update={"has": said}) if within.has else said
    return Locator(kind=LocatorKind.CSS, value=ANY_ROW, has=said, within=within)
