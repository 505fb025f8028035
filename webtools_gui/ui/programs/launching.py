"""Starting `webtools debug` from the window, whose run then arrives like any outside agent's."""

import asyncio
import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path

from PySide6.QtWidgets import QInputDialog, QLineEdit

from webtools_gui.capture.program.environment import with_dotenv
from webtools_gui.capture.program.process import describe_ending
from webtools_gui.exchange.recording_file import save_recording
from webtools_gui.installation import as_typed, own_command
from webtools_gui.model.errors import RunError
from webtools_gui.model.placeholders import SECRET, placeholder
from webtools_gui.model.replay import ReplayPlan
from webtools_gui.model.run import Run
from webtools_gui.model.text import shorten
from webtools_gui.model_calls.recorded_run import load_calls, secrets_to_give
from webtools_gui.redaction.environment import secrets_in
from webtools_gui.redaction.secrets import Secrets, variable_of
from webtools_gui.runs.site import StoredSite
from webtools_gui.runs.view import RunView
from webtools_gui.turns.transcript import Turn
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.programs.commands import RememberedCommands, TypedCommand
from webtools_gui.ui.runs.sites import SiteFiles, offline_choice
from webtools_gui.ui.widgets import dialogs
from webtools_gui.workbench.external_agent import STOPPED

STARTING = "Starting the program…"
_OFFLINE = "--offline"
_RUNS_AGAIN = "Its actions run again, also those that send data."
_UNLESS_OFFLINE = "Unless it is offline, its actions run again, also those that send data."
_STAYS_OFFLINE = "It stays offline, so its pages send nothing."
_LOOK_SECONDS = 0.1
_SETTING = re.compile(r"[A-Za-z_]\w*=")
_SHELL_SIGNS = ("&&", "||", "|", ";", ">", ">>", "<", "&", "2>&1")


async def debug_typed(context: WindowContext, typed: str, folder: str, *, pauses: bool) -> None:
    """Debug a command that the user typed.

    No shell reads the command. Variables may be set before it, as in `MODEL=small python agent.py`.
    """
    variables, command = split_command(typed)
    place = await asyncio.to_thread(Path(folder.strip() or ".").expanduser)
    if not await asyncio.to_thread(place.is_dir):
        raise RunError(f"There is no folder {shorten(folder, 200)}")
    place = await asyncio.to_thread(place.resolve)
    remembered = TypedCommand(
        typed=typed.strip(), folder=str(place), words=tuple(command), variables=variables
    )
    context.part(RememberedCommands).add(remembered)
    await launch(context, [*(["--pause"] if pauses else []), "--", *command], place, variables)


def split_command(typed: str) -> tuple[dict[str, str], list[str]]:
    # A backslash is part of a path on Windows.
    reader = shlex.shlex(typed, posix=True)
    reader.whitespace_split, reader.commenters, reader.escape = True, "", "" if os.name == "nt" else "\\"
    try:
        words = list(reader)
    except ValueError as error:
        raise RunError(f"The command cannot be read: {str(error).lower()}") from None
    if sign := next((word for word in words if word in _SHELL_SIGNS and f" {word} " in f"{typed} "), None):
        raise RunError(
            f"No shell runs the command, so {sign} does not work. Put it in a script, and give that"
        )
    settings = list(takewhile(_SETTING.match, words))
    if len(settings) == len(words):
        raise RunError("Type the command that starts your agent, such as: python agent.py")
    command = [os.path.expanduser(word) for word in words[len(settings) :]]  # noqa: PTH111 (most are no paths)
    return dict(each.split("=", 1) for each in settings), command


async def launch(
    context: WindowContext,
    arguments: Sequence[str],
    folder: Path | None = None,
    variables: Mapping[str, str] | None = None,
) -> None:
    """Run `webtools debug` to its end, and show what it has to say if it fails or saw nothing."""
    context.shell.banner.show_message(STARTING, "info")
    store = context.own_workbench.store_url
    with tempfile.TemporaryFile() as said:
        process = await asyncio.to_thread(
            subprocess.Popen,
            own_command("debug", *arguments),
            cwd=folder,
            env=os.environ | ({"WEBTOOLS_STORE": store} if store else {}) | dict(variables or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=said,
        )
        try:
            while process.poll() is None:  # noqa: ASYNC110 (Qt's loop cannot wait for a process)
                await asyncio.sleep(_LOOK_SECONDS)
        finally:
            process.terminate()
        said.seek(max(0, said.tell() - 4000))
        lines = said.read().decode(errors="replace").splitlines()
    ours = [line.partition(": ")[2] for line in lines[-3:] if line.startswith(("Error: ", "WebTools: "))]
    remarks = [line for line in ours if not line.startswith(("run ", "replay: ")) and line != STOPPED]
    if not ours or ours[-1] not in remarks:
        return
    if remarks != ours and (ending := describe_ending(process.returncode)):  # That is why nothing was seen.
        context.shell.banner.show_message(f"{ending}. Anything that it printed is in the Program tab.")
    else:
        context.shell.banner.show_message(shorten(" ".join(remarks), 600), "warning")


def describe_command(command: Sequence[str], folder: str) -> str:
    """Return a command as text. For the person to agree to, so no character in it may hide another."""
    typed = as_typed(*command)
    return f"{typed if typed.isprintable() else ascii(command)}\nIn {folder}"


async def run_again(context: WindowContext, run: Run, *, pauses: bool) -> None:
    """Its command may come from anybody's file, so it is shown first, unless the user has run it here."""
    await _require_repeatable(run, "")
    commands = context.part(RememberedCommands)
    if (known := commands.behind(run)) is None:
        question = f"Run this command again?\n\n{describe_command(run.command, run.folder)}"
        if not await dialogs.confirm(context.shell, question, "Run it"):
            return
        known = TypedCommand(typed=as_typed(*run.command), folder=run.folder, words=run.command)
    commands.add(known)
    await launch(
        context, [*(["--pause"] if pauses else []), "--", *run.command], Path(run.folder), known.variables
    )


async def _require_repeatable(run: Run, flags: str) -> None:
    if any(map(SECRET.search, run.command)):
        raise RunError(f"The command held a secret. In a terminal: webtools debug {flags}-- COMMAND")
    if not await asyncio.to_thread(Path(run.folder).is_dir):
        raise RunError(f"The program ran in {shorten(run.folder, 200)}, which is not on this computer")


async def fork_program(context: WindowContext, view: RunView, step: int, turn: Turn | None) -> None:
    """Replay up to a turn, and hold its reply."""
    flags = ["--fork", str(turn.number)] if turn else ["--until", str(step)]
    how = f"Before step {step} it gets the recorded replies, and from there on it asks its model."
    if turn:
        how = f"It gets the recorded replies, and is held at turn {turn.number}. Later turns ask its model."
    plan = ReplayPlan(fork_turn=turn.number) if turn else ReplayPlan(until=step)
    if view.run.offline:
        await _replay(context, view, plan, [*flags, _OFFLINE], f"{how} {_STAYS_OFFLINE}")
    elif await StoredSite.of(view):
        await _replay(context, view, plan, flags, f"{how} {_UNLESS_OFFLINE}", may_be_offline=True)
    else:
        await _replay(context, view, plan, flags, f"{how} {_RUNS_AGAIN}")


async def replay_program(context: WindowContext, view: RunView) -> None:
    """Replay the whole command, offline if its site was kept."""
    if view.run.member_of:
        view = await RunView.open(view.reader, view.run.member_of)
    if view.run.offline or await StoredSite.of(view):
        how = "Its site and its model are answered from the recording, so its pages send nothing."
        await _replay(context, view, ReplayPlan(), [_OFFLINE], how)
    else:
        await _replay(context, view, ReplayPlan(), [], f"It gets the recorded replies. {_RUNS_AGAIN}")


async def _replay(
    context: WindowContext,
    view: RunView,
    plan: ReplayPlan,
    flags: list[str],
    how: str,
    *,
    may_be_offline: bool = False,
) -> None:
    """The command may come from anybody's file, so it is shown."""
    run, offline = view.run, offline_choice() if may_be_offline else None
    await _require_repeatable(run, " ".join(["--replay", run.id, *flags, ""]))
    question = ["Run this command again?", describe_command(run.command, run.folder), how]
    if not await dialogs.confirm(context.shell, "\n\n".join(question), "Run it", offline):
        return
    flags = [*flags, _OFFLINE] if offline and offline.isChecked() else flags
    is_offline = _OFFLINE in flags
    typed = context.part(RememberedCommands).behind(run)
    variables = dict(typed.variables) if typed else {}
    known = Secrets(secrets_in(await asyncio.to_thread(with_dotenv, os.environ | variables, run.command)))
    needed = () if is_offline else secrets_to_give(await load_calls(view, plan))
    for name in await known.missing(" ".join(map(placeholder, needed))):
        if not (value := await _ask_secret(context, name)):
            return
        variables[variable_of(name)] = value
    if is_offline:
        flags = [*flags, "--site", str(await SiteFiles.of(context).file_for(view))]
    with tempfile.TemporaryDirectory() as folder:
        await save_recording(view.reader, run.id, recording := Path(folder, "run.webtools"))
        await launch(
            context, ["--replay", str(recording), *flags, "--", *run.command], Path(run.folder), variables
        )


async def _ask_secret(context: WindowContext, name: str) -> str:
    dialog = QInputDialog(context.shell)
    dialog.setWindowTitle("A Secret for the Replay")
    dialog.setLabelText(f"A recorded reply holds {name}, which was not stored. Its value:")
    dialog.setTextEchoMode(QLineEdit.EchoMode.Password)
    return dialog.textValue() if await dialogs.answer(dialog) else ""
