"""The parts of a store's URL: its path, and the passwords that must never be shown."""

import itertools
import re
from pathlib import Path
from urllib.parse import unquote
from urllib.request import url2pathname

# Greedy, because a password that was not percent-encoded may hold any character.
_CREDENTIALS = re.compile(r"^(?!(?:file|sqlite):)(?:[\w+]+:/+)?+(?:[^:@/]*:)?(.+)@", re.I | re.S)
_SECRET_OPTION = re.compile(r"[?&;]\w*(?:password|key|secret|token|properties)=([^&;]+)", re.I)


def without_passwords(text: str, url: str) -> str:
    """Mask in `text` whatever is secret in `url`."""
    secrets = {*_CREDENTIALS.findall(url), *_SECRET_OPTION.findall(url)}
    for secret in sorted({*secrets, *map(unquote, secrets)}, key=len, reverse=True):
        text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", "***", text)
    return text


def shown(url: str) -> str:
    """A store's URL as it may be displayed."""
    spans = [found.span(1) for pattern in (_CREDENTIALS, _SECRET_OPTION) for found in pattern.finditer(url)]
    runs = itertools.groupby(range(len(url)), lambda at: any(start <= at < end for start, end in spans))
    return "".join("***" if is_secret else "".join(url[at] for at in run) for is_secret, run in runs)


def require_encoded_password(url: str) -> None:
    """A client would take part of such a password for the host, and send or show it."""
    if any(re.search("[/?#@]", password) for password in _CREDENTIALS.findall(url)):
        raise ValueError("percent-encode each /, ?, # and @ in the password")


def local_path(text: str) -> Path:
    if not text:
        raise ValueError("the URL has no path")
    return Path(url2pathname(text)).expanduser().absolute()


def make_private_folder(folder: Path) -> None:
    """Unlike `mkdir(parents=True)`, give the mode to the new parents too."""
    for missing in reversed([path for path in (folder, *folder.parents) if not path.exists()]):
        missing.mkdir(mode=0o700, exist_ok=True)
    if not folder.is_dir():
        raise NotADirectoryError(f"{folder} is not a folder")
