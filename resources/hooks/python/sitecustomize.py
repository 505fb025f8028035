"""`webtools debug` has every Python process of a program load this first."""

import importlib.machinery
import importlib.util
import os
import sys


def _load_the_programs_own() -> None:
    here = os.path.dirname(__file__)  # noqa: PTH120
    sys.path[:] = [folder for folder in sys.path if folder != here]
    spec = importlib.machinery.PathFinder.find_spec(__name__)
    if spec and spec.loader:
        sys.modules[__name__] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


if os.environ.get("WEBTOOLS_TAP"):
    import webtools_hooks

    webtools_hooks.install()
_load_the_programs_own()
