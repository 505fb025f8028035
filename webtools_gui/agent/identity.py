"""What a run's header says of its brain, and getting the brain back from that."""

from typing import Any

from webtools_gui.agent.brain import Brain, source_of
from webtools_gui.model.run import Run, Source


def describe_brain(brain: Brain) -> dict[str, Any]:
    """The header's fields that name a brain. A key is never among them."""
    model, model_url = getattr(brain, "model_name", None), getattr(brain, "model_url", None)
    return {"source": source_of(brain), "model": model, "model_url": model_url}


def brain_of(run: Run) -> Brain | None:
    """The brain that a run had, if it is one that the header can name."""
    if run.source is Source.MODEL and run.model:
        return make_brain(run.model, run.model_url)
    return make_brain(None) if run.source is Source.RULES else None


def make_brain(model: str | None, model_url: str | None = None) -> Brain:
    """A model's brain, or the rules if no model is named."""
    from webtools_gui.agent.brains.llm import LlmBrain
    from webtools_gui.agent.brains.rules import RuleBrain

    return LlmBrain(model, model_url=model_url) if model else RuleBrain()
