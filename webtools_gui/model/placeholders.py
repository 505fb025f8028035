"""`{{secret:NAME}}`, which stands for a secret wherever a value is kept or shown."""

import re

SECRET = re.compile(r"\{\{\s*secret:\s*([A-Za-z0-9_]+)\s*\}\}", re.IGNORECASE)


def secret_names(text: str) -> list[str]:
    """The secrets to which `text` refers, each once."""
    return list(dict.fromkeys(SECRET.findall(text)))
