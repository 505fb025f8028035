# The desktop bundle: a folder with the window, `webtools-gui`, and the command line, `webtools`.
import shutil
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

here = Path(SPECPATH)
resources = here.parent / "resources"


def drawn_icon():
    """The icon as Windows or macOS keeps it in a program. On Linux, the desktop entry names it."""
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    suffix = {"win32": "ico", "darwin": "icns"}.get(sys.platform, "png")
    reader, path = QImageReader(str(resources / "icon.svg")), Path(workpath, f"webtools.{suffix}")
    reader.setScaledSize(QSize(256, 256))
    if not reader.read().save(str(path)):
        raise SystemExit(f"The icon could not be drawn: {reader.errorString()}")
    return path


analysis = Analysis(
    [str(here / "entry.py")],
    pathex=[str(here.parent)],
    # Stores, providers and features are imported by name.
    hiddenimports=collect_submodules("webtools_gui"),
    datas=[
        *collect_data_files("webtools_gui"),
        (str(resources), "webtools_gui/resources"),
        (str(here.parent / "docs"), "webtools_gui/docs"),
        (str(here.parent / "README.md"), "webtools_gui"),
        (str(here.parent / "CHANGELOG.md"), "webtools_gui"),
        *copy_metadata("webtools-gui", recursive=True),
    ],
    # With the source, a traceback shows its lines.
    module_collection_mode={"webtools_gui": "pyz+py"},
    excludes=["tkinter", "mypy", "pytest", "_pytest", "hypothesis", "setuptools", "distributed", "dask"],
)
modules, icon = PYZ(analysis.pure), drawn_icon()
programs = [
    EXE(
        modules,
        analysis.scripts,
        exclude_binaries=True,
        name=name,
        console=console,
        icon=None if sys.platform == "linux" else str(icon),
    )
    for name, console in (("webtools-gui", False), ("webtools", True))
]
folder = Path(COLLECT(*programs, analysis.binaries, analysis.datas, name="webtools").name)

if sys.platform == "linux":
    shutil.copytree(here / "linux", folder, dirs_exist_ok=True)
    shutil.copy(icon, folder / "share/webtools.png")
