"""`{{secret:NAME}}`, which stands for a secret wherever a value is kept or shown."""

import itertools
import re
from collections.abc import Container

SECRET = re.compile(r"\{\{\s*secret:\s*([A-Za-z0-9_]+)\s*\}\}", re.IGNORECASE)


def secret_names(text: str) -> list[str]:
    """The secrets to which `text` refers, each once."""
    return list(dict.fromkeys(SECRET.findall(text)))


def placeholder(name: str) -> str:
    return f"{{{{secret:{name}}}}}"


def unused_name(stem: str, taken: Container[str]) -> str:
    """The first of PASSWORD, PASSWORD_2 and so on that is free."""
    names = itertools.chain([str(stem)], (f"{stem}_{number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken)
