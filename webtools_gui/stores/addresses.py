"""The parts of a store's URL: its path and its password."""

import re
from pathlib import Path
from urllib.request import url2pathname

from webtools_gui.redaction.credentials import URL_PASSWORD


def require_encoded_password(url: str) -> None:
    """Refuse a URL whose password is not percent-encoded.

    A client would take part of such a password for the host, and send or show it.
    """
    if any(re.search("[/?#@]", password) for password in URL_PASSWORD.findall(url)):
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
