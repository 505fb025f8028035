"""The model brain. The modules that import pydantic-ai are behind `client`, which loads on first use."""

from webtools_gui.brains.llm.brain import LlmBrain

__all__ = ["LlmBrain"]
