"""Finds a request's recorded answer. It does no I/O."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote_plus, urlsplit

from webtools_gui.matching.volatile import ID, LOCAL_PORT, TIME, without_local_ports
from webtools_gui.model.activity import READING_METHODS
from webtools_gui.model.placeholders import SECRET
from webtools_gui.model.site import SiteExchange
from webtools_gui.redaction.secrets import stand_in_for
from webtools_gui.redaction.shapes import is_random

_CACHE_BUSTER = r"(?:(?<=[?&][tr]=)|(?<=[?&](?:ts|cb)=)|(?<=[?&]rand=)|(?<=[?&]nocache=))[\d.]+"
_JQUERY_COUNTER = re.compile(r"(?<=[?&]_=)[\d.]+")
"""It counts up from the clock, which a replay sets back. So it may be another request's by chance."""
_VARYING = re.compile(rf"{LOCAL_PORT}|{_CACHE_BUSTER}|\b0\.\d{{6,}}|{ID}|{TIME}")
_IDS = re.compile(rf"{ID}|\b\d{{9,}}\b")
_LONG_WORD = re.compile(r"[\w-]{10,}", re.ASCII)
_BOUNDARY = re.compile(r"--([\w-]{10,70})\r\n")
_SHORTEST_RENAMED = 8
_ANY = "\0"


class Match(NamedTuple):
    exchange: SiteExchange
    is_loose: bool
    """Its request differed in an id, a time or a cache-buster."""


class SiteMatcher:
    def __init__(
        self,
        exchanges: Sequence[SiteExchange],
        secrets: Mapping[str, str],
        value_of: Callable[[str], str] = stand_in_for,
    ) -> None:
        """A secret that `secrets` lacks is learnt from a request, and until then asked of `value_of`."""
        self._exchanges = exchanges
        self._secrets = dict(secrets)
        self._value_of = value_of
        self._by_place: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        self._masked: list[int] = []
        """Those with a secret in their path, which may stand for any."""
        for at, each in enumerate(exchanges):
            has_secret = SECRET.search(each.url.partition("?")[0])
            (self._masked if has_secret else self._by_place[_place_of(each.method, each.url)]).append(at)
        self._used: set[int] = set()
        self._last_write = -1
        self._renamed: dict[str, str] = {}
        self._issued: set[str] = set()
        """The ids that the site has given out. One of these names a thing, and is no request's own."""

    def find(self, method: str, url: str, sent: str, step: int) -> Match | None:
        asked = _text_of(url, sent)
        near = sorted([*self._by_place.get(_place_of(method, url), ()), *self._masked])
        texts = {
            at: _text_of(each.url, each.sent) for at in near if (each := self._exchanges[at]).method == method
        }
        exact = [at for at, text in texts.items() if self.as_of_today(text) == asked]
        fitting = (
            exact
            or [at for at, text in texts.items() if self._fits(text, asked)]
            or [
                at
                for at, text in texts.items()
                if self._fits(_with_ids(text, self._made_up_ids(text, asked)), asked)
            ]
        )
        if not fitting:
            return None
        chosen = self._in_turn(fitting, step)
        self._used.add(chosen)
        if method not in READING_METHODS:
            self._last_write = max(self._last_write, chosen)
        is_loose = not exact and self.learn(texts[chosen], asked)
        is_loose |= _JQUERY_COUNTER.findall(url) != _JQUERY_COUNTER.findall(self._exchanges[chosen].url)
        return Match(self._exchanges[chosen], is_loose)

    def learn(self, recorded: str, asked: str) -> bool:
        """Note what stands today for each secret and id of a recorded text. Return whether an id differed."""
        made_up = self._made_up_ids(recorded, asked)
        recorded = _with_ids(recorded, made_up)
        if found := SECRET.search(recorded) and _pattern_of(self._blanked(recorded)).fullmatch(
            self._blanked(asked)
        ):
            for name, value in zip(SECRET.findall(recorded), found.groups(), strict=True):
                if _ANY not in value:
                    self._secrets.setdefault(name, unquote_plus(value))
        then, now = (_VARYING.findall(_plain(each)) for each in (self._filled(recorded), asked))
        pairs = made_up | (
            {old: new for old, new in zip(then, now, strict=False) if old != new}
            if len(then) == len(now)
            else {}
        )
        self._renamed |= {old: new for old, new in pairs.items() if len(old) >= _SHORTEST_RENAMED}
        return any(without_local_ports(old) != without_local_ports(new) for old, new in pairs.items())

    def as_of_today(self, text: str) -> str:
        """Return recorded text with today's secrets and request ids."""
        text = self._filled(text)
        for old, new in self._renamed.items():
            text = text.replace(old, new)
        return text

    def note_answer(self, text: str) -> None:
        ids = {*_IDS.findall(text), *filter(is_random, set(_LONG_WORD.findall(text)))}
        self._issued.update(ids - set(self._renamed.values()))

    def _made_up_ids(self, recorded: str, asked: str) -> dict[str, str]:
        """By chance, a random id may have no digit, or have dashes. Its twin in the other text tells."""
        then, now = _LONG_WORD.findall(recorded), _LONG_WORD.findall(asked)
        return {
            old: new
            for old, new in (zip(then, now, strict=True) if len(then) == len(now) else ())
            if old != new and len(old) == len(new) and (is_random(old) or is_random(new))
            if self._issued.isdisjoint((old, new, *_IDS.findall(f"{old} {new}")))
        }

    def _filled(self, text: str) -> str:
        return SECRET.sub(lambda found: self._secrets.get(found[1]) or self._value_of(found[1]), text)

    def _fits(self, recorded: str, asked: str) -> bool:
        return bool(_pattern_of(self._blanked(recorded)).fullmatch(self._blanked(asked)))

    def _blanked(self, text: str) -> str:
        return _VARYING.sub(lambda found: found[0] if found[0] in self._issued else _ANY, _plain(text))

    def _in_turn(self, fitting: list[int], step: int) -> int:
        """One address may have had several answers. Give none from before the last write, nor too early."""
        unused = [at for at in fitting if at not in self._used]
        fresh = [at for at in fitting if at > self._last_write]
        of_step = [at for at in unused if self._exchanges[at].step == step]
        if of_step:
            return next((at for at in of_step if at in fresh), of_step[0])
        waiting, given = [at for at in fresh if at in unused], [at for at in fresh if at not in unused]
        if waiting and not (given and self._exchanges[waiting[0]].step > step):
            return waiting[0]
        return (given or fitting)[-1]


class SentFrames:
    """Lines up what a page sends on a WebSocket with what it sent then.

    Their order is no guide: acknowledgements come by the clock.
    """

    def __init__(self, recorded: Mapping[int, tuple[int, str]], matcher: SiteMatcher) -> None:
        """`recorded` has the step and the text of each frame that was sent, by its place among all."""
        self.furthest = -1
        self._matcher = matcher
        self._waiting = {at: (step, _VARYING.sub(_ANY, text), text) for at, (step, text) in recorded.items()}
        self._shapes = {at: _shape_of(text) for at, (_, text) in recorded.items()}

    def has_come(self, at: int) -> bool:
        return at not in self._waiting

    def take(self, text: str, step: int | None, awaited: int) -> None:
        """Note a frame of today, which is of no step after `step`. An unknown one is taken for the next."""
        due = [at for at, each in self._waiting.items() if step is None or each[0] <= step]
        blanked, shape = _VARYING.sub(_ANY, text), _shape_of(text)
        fitting = [at for at in due if self._waiting[at][1] == blanked] or [
            at for at in due if self._shapes[at] == shape and (step is not None or at <= awaited)
        ]
        if not fitting and shape not in self._shapes.values():
            fitting = [at for at in due if at >= awaited]
        if fitting:
            chosen = next((at for at in fitting if at >= awaited), fitting[-1])
            self._matcher.learn(self._waiting.pop(chosen)[2], text)
            self.furthest = max(self.furthest, chosen)


def _text_of(url: str, sent: str) -> str:
    """The browser makes up the line between a form's parts."""
    url, boundary = _JQUERY_COUNTER.sub("", url), _BOUNDARY.match(sent)
    return f"{url}\n{sent.replace(boundary[1], '') if boundary else sent}"


def _with_ids(text: str, ids: Mapping[str, str]) -> str:
    return _LONG_WORD.sub(lambda word: ids.get(word[0], word[0]), text) if ids else text


def _shape_of(text: str) -> str:
    return re.sub(r"\d+", "0", _VARYING.sub(_ANY, text))


def _plain(text: str) -> str:
    """A time in an address has its colons escaped."""
    return re.sub("%3A", ":", text, flags=re.I)


def _place_of(method: str, url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return method, _VARYING.sub(_ANY, _plain(f"{parts.netloc}{parts.path}"))


def _pattern_of(text: str) -> re.Pattern[str]:
    """A secret is one value: it is not empty, and does not run on into the next parameter or field."""
    return re.compile('([^&"\n]+?)'.join(map(re.escape, SECRET.split(text)[::2])))
