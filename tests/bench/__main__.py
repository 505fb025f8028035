"""Run the benchmarks named on the command line, or all: each module here with an `async def main()`."""

import asyncio
import importlib
import pkgutil
import sys
from pathlib import Path

known = [
    module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.name[0] != "_"
]
if unknown := set(sys.argv[1:]) - set(known):
    sys.exit(f"No benchmark is named {', '.join(sorted(unknown))}. There are: {', '.join(known)}.")
for name in sys.argv[1:] or known:
    print(f"\n== {name}", flush=True)
    asyncio.run(importlib.import_module(f"tests.bench.{name}").main())
