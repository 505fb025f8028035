"""`{{secret:NAME}}`, which stands for a secret wherever a value is kept or shown."""

import itertools
import re
from collections.abc import Container, Iterator

SECRET = re.compile(r"\{\{\s*secret:\s*([A-Za-z0-9_]+)\s*\}\}", re.IGNORECASE)


def secret_names(text: str) -> list[str]:
    """The secrets to which `text` refers, each once."""
    return list(dict.fromkeys(SECRET.findall(text)))


def placeholder(name: str) -> str:
    return f"{{{{secret:{name}}}}}"


def password_names(taken: Container[str]) -> Iterator[str]:
    """Names for passwords that nobody named: PASSWORD, PASSWORD_2 and so on."""
    names = (f"PASSWORD_{number}".removesuffix("_1") for number in itertools.count(1))
    return (name for name in names if name not in taken)
