"""Taking the credentials out of a site's responses, in such a way that its pages still run."""

import hashlib
import html
import re
import secrets
import string
from collections import defaultdict
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from webtools_gui.model.placeholders import placeholder
from webtools_gui.model.site import Site, SiteExchange
from webtools_gui.redaction.finding import assignments_in, secrets_in_address
from webtools_gui.redaction.masker import Masker, map_text
from webtools_gui.redaction.names import is_secret_header, kind_of
from webtools_gui.redaction.secrets import Secrets
from webtools_gui.redaction.shapes import is_random, kind_of_pair, shaped_secrets

_JWT = re.compile(r"eyJ[\w-]+\.[\w-]+\.([\w-]+)")
_PIECE = re.compile(r"[A-Za-z\d]{8,}")
_WORDS = re.compile(r"[A-Z]?[a-z]{2,}(?:[A-Z][a-z]{2,})*|[A-Z]+")
_TAG = re.compile(r"<(input|meta)\s([^<>]{1,8192}+)>", re.I)
_ATTRIBUTE = re.compile(r"""(?<![\w:-])([\w:-]++)\s*+=\s*+(?:\\?"([^"\\]*+)|\\?'([^'\\]*+)|([^\s"']++))""")
"""Its quotes may be escaped, as when JSON holds the markup."""
_PART = re.compile(r'form-data; name="([^"\r\n]{1,200})"\r\n\r\n([^\r\n]+)')
_SHORTEST = 6
_RUN = re.compile(rf"[A-Za-z\d]{{{_SHORTEST},}}", re.ASCII)
_SHORTEST_IN_A_FILE = 12
"""A shorter secret, such as `admin`, stands in a script by chance, and the script needs it."""
_ALPHABETS = (string.digits, "abcdef", "ABCDEF", string.ascii_lowercase[6:], string.ascii_uppercase[6:])


class SiteMasker:
    """The run's secrets become placeholders, and a cookie or a token other letters of the same shape."""

    def __init__(self, known: Secrets) -> None:
        self._masker = known.masker
        self._for_files = Masker(
            {value: placeholder(name) for name, value in known.named}, shortest=_SHORTEST_IN_A_FILE
        )
        self._key = secrets.token_bytes(16)
        self._stand_ins: defaultdict[str, dict[str, str]] = defaultdict(dict)
        """By a credential's first letters, since a site may give out thousands."""

    def learn(self, credentials: Iterable[str]) -> None:
        """Only the generated parts change: a page may read a token's claims, or the JSON in a cookie."""
        for whole in credentials:
            plain = _JWT.sub(r"\1", unquote(whole))
            pieces = [each for each in _PIECE.findall(plain) if not _WORDS.fullmatch(each)]
            for piece in pieces or [plain]:
                if len(piece) >= _SHORTEST:
                    start = piece[:_SHORTEST] if _RUN.fullmatch(piece) else ""
                    self._stand_ins[start][piece] = self._scrambled(piece)

    def learn_text(self, text: str) -> None:
        assigned = ((name, text[start:end]) for name, start, end in assignments_in(text))
        pairs = (*assigned, *_fields_in(text), *_PART.findall(text))
        named = (value for name, value in pairs if kind_of_pair(name, value))
        self.learn(
            [*filter(is_random, named), *(value for _, value in shaped_secrets(text)), *_JWT.findall(text)]
        )

    def learn_site(self, site: Site) -> None:
        self.learn(_cookie_values(site))
        for start in site.starts:
            self.learn(
                value
                for name, value in (start.storage or {}).items()
                if is_secret_header(name) and is_random(value)
            )
            self.learn_text("\n".join((start.storage or {}).values()))
        for exchange in site.exchanges:
            self.learn(value for _, value in secrets_in_address(exchange.url))
            self.learn(value for name, value in exchange.headers if _is_credential(name, value))
            self.learn_text(
                "\n".join([exchange.sent, *(each.text for each in exchange.messages if not each.is_binary)])
            )

    def mask_site(self, site: Site) -> Site:
        def masked(exchange: SiteExchange) -> SiteExchange:
            texts = map_text(exchange.model_dump(include={"url", "sent"}), self._mask)
            headers = tuple((name, self._mask(value)) for name, value in exchange.headers)
            return exchange.model_copy(
                update=texts | {"headers": headers, "messages": map_text(exchange.messages, self._mask)}
            )

        return site.model_copy(
            update={
                "exchanges": tuple(map(masked, site.exchanges)),
                "starts": map_text(site.starts, self._mask),
                "cookies": tuple(each | {"value": self._mask(each["value"])} for each in site.cookies),
            }
        )

    def mask_body(self, body: bytes, *, is_static: bool) -> bytes:
        return map_text(body, lambda text: self._mask(text, self._for_files if is_static else None))

    def _mask(self, text: str, masker: Masker | None = None) -> str:
        text = (self._masker if masker is None else masker).mask(text)
        runs = set(_RUN.findall(text)) if self._stand_ins else ()
        starts = {run[at : at + _SHORTEST] for run in runs for at in range(len(run) - _SHORTEST + 1)}
        for start in (starts | {""}) & self._stand_ins.keys():
            for piece, stand_in in self._stand_ins[start].items():
                text = text.replace(piece, stand_in)
        return text

    def _scrambled(self, piece: str) -> str:
        noise = hashlib.shake_128(self._key + piece.encode(errors="replace")).digest(len(piece))
        alphabets = (next((each for each in _ALPHABETS if letter in each), letter) for letter in piece)
        return "".join(alphabet[at % len(alphabet)] for alphabet, at in zip(alphabets, noise, strict=True))


def _fields_in(markup: str) -> Iterator[tuple[str, str]]:
    """Each name and value of an `<input>` or a `<meta>`, in which a page is given its tokens."""
    for tag, inside in _TAG.findall(markup):
        given = {name.lower(): html.unescape("".join(value)) for name, *value in _ATTRIBUTE.findall(inside)}
        value = given.get("value") or given.get("content", "")
        is_unseen = tag.lower() == "meta" or given.get("type", "").lower() == "hidden"
        # A field that shows a `code` must say the same in a replay.
        names = (given.get(each, "") for each in ("name", "id"))
        yield from ((name, value) for name in names if is_unseen or kind_of(name))


def _is_credential(header: str, value: str) -> bool:
    is_policy = header.lower().startswith(("access-control-", "set-cookie", "www-authenticate"))
    return not is_policy and is_secret_header(header) and is_random(value)


def _cookie_values(site: Site) -> Iterator[str]:
    """One that scripts can read, with a plain name and value, is a setting such as `theme=dark`."""
    cookies = [(each["name"], each["value"], each.get("httpOnly")) for each in site.cookies]
    for line in (
        value for each in site.exchanges for name, value in each.headers if name.lower() == "set-cookie"
    ):
        name, _, value = line.partition(";")[0].partition("=")
        cookies.append((name, value.strip('" '), "httponly" in line.lower()))
    return (
        value for name, value, is_hidden in cookies if is_hidden or is_random(value) or is_secret_header(name)
    )
