"""How this copy of WebTools was installed, and so which commands work for its user."""

import os
import re
import shlex
import sys
import sysconfig
from pathlib import Path

_DISTRIBUTION = "webtools-gui"


def command_line() -> str:
    """The full path of the `webtools` command, which need not be on PATH."""
    name = "webtools.exe" if sys.platform == "win32" else "webtools"
    if getattr(sys, "frozen", False):
        return str(Path(sys.executable).with_name(name))
    from importlib import metadata

    files = metadata.files(_DISTRIBUTION) or ()
    installed = (os.path.normpath(str(file.locate())) for file in files if file.name == name)
    return next(installed, str(Path(sysconfig.get_path("scripts"), name)))


def own_command(*arguments: str) -> list[str]:
    """Return `webtools` with these arguments, in this very installation."""
    is_frozen = getattr(sys, "frozen", False)
    return [
        *([command_line()] if is_frozen else [sys.executable, "-P", "-m", "webtools_gui.cli"]),
        *arguments,
    ]


def window_command() -> list[str]:
    if getattr(sys, "frozen", False):
        return [str(Path(sys.executable).with_stem("webtools-gui"))]
    return [sys.executable, "-P", "-m", "webtools_gui.ui.app"]


def how_to_add(extra: str) -> str:
    """The command that adds an extra to this very environment, be it pip's, pipx's or uv's.

    It names the extra's own packages, since the wheel or the checkout may be gone.
    """
    from importlib import metadata

    distribution = metadata.distribution(_DISTRIBUTION)
    marked = (re.fullmatch(rf"(.+?) *; extra == .{extra}.", line) for line in distribution.requires or ())
    packages = [found[1] for found in marked if found]
    if (distribution.read_text("INSTALLER") or "").strip() == "uv":
        return as_typed("uv", "pip", "install", "--python", sys.executable, *packages)
    return as_typed(sys.executable, "-m", "pip", "install", *packages)


def has_display() -> bool:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform in ("win32", "darwin") or any(os.environ.get(name) for name in screens)


def as_typed(*words: str) -> str:
    """A command as it is typed into this system's shell."""
    if sys.platform == "win32":
        return " ".join(f'"{word}"' if " " in word else word for word in words)
    return shlex.join(words)
