"""The headless owner of a browser, an engine and a store, which the front ends drive."""

from webtools_gui.workbench.workbench import Workbench

__all__ = ["Workbench"]
