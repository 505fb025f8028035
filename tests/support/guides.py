"""Running the commands of a guide's `console` blocks, and holding them to the output that it shows."""

import os
import re
import shlex
import subprocess
import sysconfig

from tests.test_docs import examples

SHOP = "http://127.0.0.1:8642"
GAP = "…"


def commands_of(page):
    """Each command with the lines that follow it."""
    parts = [part for block in examples(page, "console") for part in re.split(r"(?m)^\$ ", block)[1:]]
    return [(command, shown) for command, *shown in map(str.splitlines, parts)]


def pattern_of(shown):
    """A gap stands for any lines. Ids, ports, times and the widths of columns may differ."""
    lines = []
    for line in shown:
        exact = re.sub(r"(\\ )+", " +", re.escape(line))
        varying = r"\d{8}\\-\d{6}\\-\w+|(?<=127\\.0\\.0\\.1:)\d+|\d+\\\.\d+(?=( \+)?s\b)"
        lines.append(r"(?:.*\n)*" if line == GAP else re.sub(varying, r"[\\w.-]+", exact) + r"\n")
    return re.compile("".join(lines))


class Terminal:
    def __init__(self, shop_url=SHOP):
        self.shop_url = shop_url
        self.variables = {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}

    def follow(self, command, shown):
        """Gives the exit status."""
        words = shlex.split(command.replace(SHOP, self.shop_url))
        if words[0] == "export":
            self.variables.update([words[1].split("=", 1)])
            return 0
        done = subprocess.run(
            words,
            env=os.environ | self.variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert pattern_of(shown).fullmatch(done.stdout), f"$ {command}\n{done.stdout}"
        return done.returncode
