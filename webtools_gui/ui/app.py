"""The `webtools-gui` command."""

import argparse
import logging
import os
from pathlib import Path

from webtools_gui.installation import has_display

_FILE_SUFFIXES = (".json", ".jsonl", ".webtools", ".zip")


def main() -> None:
    parser = argparse.ArgumentParser(prog="webtools-gui", description="A debugger for browser agents.")
    what = parser.add_mutually_exclusive_group()
    what.add_argument(
        "target", nargs="?", metavar="URL | FILE", help="a page, a recording, a trace or a sequence"
    )
    what.add_argument("--demo", action="store_true", help="open the demo shop")
    parser.add_argument("--verbose", action="store_true", help="print the traceback of an unexpected failure")
    arguments = parser.parse_args()
    if arguments.verbose:
        logging.basicConfig()
        logging.getLogger("webtools_gui").setLevel(logging.DEBUG)
    if not has_display():
        parser.error("there is no display. Use a desktop, or the command line: webtools --help")

    try:
        from webtools_gui.ui.window import run_window
    except ImportError as error:
        parser.exit(1, f"Qt could not be loaded: {error}\n`webtools doctor` says how to fix it.\n")

    run_window(file_or_address(arguments.target) if arguments.target else None, demo=arguments.demo)


def file_or_address(target: str) -> Path | str:
    """A name that looks like a file's is one even if it is missing, so that the error says so."""
    if "://" in target:
        return target
    is_file = target.lower().endswith(_FILE_SUFFIXES) or os.path.isfile(target)  # noqa: PTH113 (it never raises)
    return Path(target) if is_file else target


if __name__ == "__main__":
    main()
