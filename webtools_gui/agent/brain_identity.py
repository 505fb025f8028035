"""What a run's header says of its brain, and getting the brain back from that."""

from typing import Any

from webtools_gui.brains.brain import Brain, source_of
from webtools_gui.brains.llm import LlmBrain
from webtools_gui.brains.providers import has_provider
from webtools_gui.model.run import Run, Source


def describe_brain(brain: Brain) -> dict[str, Any]:
    """The header's fields that name a brain. A key is never among them."""
    # An object's name, such as mistral:7b, could pass for a provider's, and a resume would go there.
    is_object = isinstance(brain, LlmBrain) and not brain.is_named
    return {
        "source": Source.CUSTOM if is_object else source_of(brain),
        "model": getattr(brain, "model_name", None),
        "model_url": getattr(brain, "model_url", None),
        "system_prompt": brain.system_prompt if isinstance(brain, LlmBrain) else None,
        "sends_screenshot": bool(getattr(brain, "include_screenshot", False)),
    }


def named_model(run: Run) -> str | None:
    """The run's model, if its name is enough to reach it. The first release did not mark a `Model` object."""
    if run.source is not Source.MODEL or not run.model:
        return None
    return run.model if has_provider(run.model, run.model_url) else None


def brain_of(run: Run, given: Brain | None = None) -> Brain | None:
    """The brain to go on with: the given one, else the run's own if its header can name it."""
    if given is None and (run.source is Source.RULES or named_model(run)):
        given = make_brain(run.model, run.model_url)
    return given.continuing(run) if isinstance(given, LlmBrain) else given


def make_brain(model: str | None, model_url: str | None = None, **settings: Any) -> Brain:
    """A model's brain with the `settings` of `LlmBrain`, or the rules if no model is named."""
    from webtools_gui.brains.rules import RuleBrain

    return LlmBrain(model, model_url=model_url, **settings) if model else RuleBrain()
