"""A small shop on localhost to try things on, and three agents that go wrong in it."""

from webtools_gui.demo.catalogue import EMAIL, PASSWORD
from webtools_gui.demo.server import DemoShop

__all__ = ["EMAIL", "PASSWORD", "DemoShop"]
