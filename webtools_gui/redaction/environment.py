"""The secrets among a program's environment variables."""

import os
from collections.abc import Mapping

from webtools_gui.model.placeholders import unused_name
from webtools_gui.redaction.credentials import URL_PASSWORD
from webtools_gui.redaction.finding import secrets_in_address, secrets_in_text
from webtools_gui.redaction.names import Kind, as_secret_name
from webtools_gui.redaction.shapes import is_plausible, is_random, kind_of_pair, shaped_secrets

VARIABLE_PREFIX = "WEBTOOLS_SECRET_"


def secrets_in(variables: Mapping[str, str]) -> dict[str, str]:
    """The value of each secret, by its name.

    That is the variable's, less `WEBTOOLS_SECRET_`. A password in `DB_URL` is `DB_URL_PASSWORD`.
    """
    found: dict[str, str] = {}
    for variable, value in variables.items():
        name, value = as_secret_name(variable), value.strip()
        if variable.startswith(VARIABLE_PREFIX) or _is_path(value):
            continue
        if "://" not in value and (kind_of_pair(variable, value) or _is_key(value)):
            found[name] = value
            continue
        logins = [(Kind.PASSWORD, each) for each in URL_PASSWORD.findall(value) if f":{each}@" in value]
        inside = [each for each in logins if "://" in value and is_plausible(*each)]
        if (
            "WEBHOOK" in name
            and "://" in value
            and is_random(last := value.rpartition("/")[2].partition("?")[0])
        ):
            inside.append((Kind.TOKEN, last))
        kinds: dict[str, str] = {}
        for kind, secret in (*inside, *secrets_in_address(value), *secrets_in_text(value)):
            kinds.setdefault(secret, kind)
        for secret, kind in kinds.items():
            found[unused_name(f"{name}_{kind}", found)] = secret
    return named_secrets(variables) | {
        name: value for name, value in found.items() if VARIABLE_PREFIX + name not in variables
    }


def named_secrets(variables: Mapping[str, str]) -> dict[str, str]:
    """Those that are given as `WEBTOOLS_SECRET_NAME`."""
    prefix = VARIABLE_PREFIX
    return {name.removeprefix(prefix): value for name, value in variables.items() if name.startswith(prefix)}


def _is_key(value: str) -> bool:
    return any(key == value for _, key in shaped_secrets(value))


def _is_path(value: str) -> bool:
    """As in `$PWD`. A key may start with a slash too, but it is random and names no file."""
    is_on_disk = os.path.isabs(value) and os.path.exists(value)  # noqa: PTH110, PTH117 (a long name raises)
    return is_on_disk or (value.startswith(("/", "~/", "./")) and not is_random(value))
