"""The headless owner of a browser, an engine and a store, which the front ends drive."""

from webtools_gui.workbench.bench import Workbench

__all__ = ["Workbench"]
