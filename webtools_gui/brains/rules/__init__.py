"""The offline brain: rules over the goal's words, which know nothing of any one site."""

from webtools_gui.brains.rules.brain import RuleBrain

__all__ = ["RuleBrain"]
