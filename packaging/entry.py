"""Where both programs of the bundle begin. The program's name tells them apart."""

import os
import sys
from pathlib import Path

import platformdirs

# The browser and the keyring's helpers must load the system's libraries, and not the bundle's.
if (libraries := os.environ.pop("LD_LIBRARY_PATH_ORIG", None)) is not None:
    os.environ["LD_LIBRARY_PATH"] = libraries
else:
    os.environ.pop("LD_LIBRARY_PATH", None)
# When frozen, Playwright would look for its browser inside the bundle, which may be read-only.
browsers = platformdirs.user_cache_dir("ms-playwright", appauthor=False, opinion=False)
os.environ.setdefault("PLAYWRIGHT_BROWSERS_PATH", browsers)

if Path(sys.executable).stem == "webtools":
    from webtools_gui.cli import main
else:
    from webtools_gui.ui.app import main
main()
