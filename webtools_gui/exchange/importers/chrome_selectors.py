"""The selectors of Chrome's Recorder, as a target."""

import re

from webtools_gui.exchange.importers.common import UnsupportedStepError
from webtools_gui.model.target import Fingerprint, Locator, LocatorKind, Target

Selectors = list[str | list[str]]
"""Alternatives, each a selector or a chain of them from an ancestor to the element."""

_ARIA = re.compile(r"""aria/(?P<name>.*?)(?:\[role=["'](?P<role>\w+)["']\])?""", re.DOTALL)
_DECORATION = re.compile(r"""aria/\[role=["'](generic|image|img|paragraph|none|graphics-\w+)["']\]""")
_SURFACE = re.compile(r"""(^|[ />])canvas([.#:[]\S*)?$|\[role=["'](slider|application)["']\]$""")
_LONGEST_CHAIN = 20


def target_of(selectors: Selectors, frames: list[int], *, is_field: bool) -> Target:
    """Names come first, as in Chrome. `text/` comes last, since it may be only the start of a text."""
    chains = [[selector] if isinstance(selector, str) else selector for selector in selectors]
    # Chrome notes the icon or span under the pointer, where the control around it is what has a name.
    chains = [chain[:-1] if chain and _DECORATION.fullmatch(chain[-1]) else chain for chain in chains]
    chains = sorted((chain for chain in chains if 0 < len(chain) <= _LONGEST_CHAIN), key=_rank)
    locators = [locator for chain in chains for locator in _locators_of(chain, is_field)]
    name = next((found["name"].strip() for chain in chains if (found := _ARIA.fullmatch(chain[-1]))), "")
    if name and not is_field:
        locators.append(Locator(kind=LocatorKind.TEXT, value=name))
    texts = (chain[-1].removeprefix("text/").strip() for chain in chains if chain[-1].startswith("text/"))
    name = name or ("" if is_field else next(texts, ""))  # A field's text is its value.
    if not locators:
        raise UnsupportedStepError("it has no selector that can be used")
    return Target(
        locators=tuple(dict.fromkeys(locators)),
        frames=tuple(f":nth-match(iframe, {index + 1})" for index in frames),
        fingerprint=Fingerprint(text=name) if name else None,
        imported=True,
    )


def is_surface(selectors: Selectors) -> bool:
    """Return whether it may matter where the element is clicked.

    It has no words, or is a drawing or a slider.
    """
    ends = [selector if isinstance(selector, str) else "".join(selector[-1:]) for selector in selectors]
    return any(map(_SURFACE.search, ends)) or not any(end.startswith(("aria/", "text/")) for end in ends)


def _rank(chain: list[str]) -> int:
    return {"aria": 0, "xpath": 2, "text": 3}.get(chain[-1].partition("/")[0], 1)


def _locators_of(chain: list[str], is_field: bool) -> list[Locator]:
    within = None
    for ancestor in chain[:-1]:
        if not (ways := _ways(ancestor, is_field=True)):
            return []
        within = ways[0].model_copy(update={"within": within})
    return [way.model_copy(update={"within": within}) for way in _ways(chain[-1], is_field)]


def _ways(selector: str, is_field: bool) -> list[Locator]:
    if aria := _ARIA.fullmatch(selector):
        return _by_name(aria["name"].strip(), aria["role"], is_field)
    kinds = {"xpath": LocatorKind.XPATH, "text": LocatorKind.TEXT, "pierce": LocatorKind.CSS}
    prefix, slash, rest = selector.partition("/")
    kind, value = (kinds[prefix], rest) if slash and prefix in kinds else (LocatorKind.CSS, selector)
    return [Locator(kind=kind, value=value)] if value.strip() else []


def _by_name(name: str, role: str | None, is_field: bool) -> list[Locator]:
    """Chrome finds a name in any role. A locator needs the role, so the likely ones are listed."""
    if role:
        return [Locator(kind=LocatorKind.ROLE, value="img" if role == "image" else role, name=name or None)]
    if not name:
        return []
    roles = () if is_field else ("button", "link")
    return [
        *(Locator(kind=LocatorKind.ROLE, value=role, name=name) for role in roles),
        Locator(kind=LocatorKind.LABEL, value=name),
        Locator(kind=LocatorKind.PLACEHOLDER, value=name),
    ]
