"""Asking a brain about a step again, with no effect on the run."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, replace

from webtools_gui.brains.brain import AgentState, Brain, source_of
from webtools_gui.model.decision import Decision
from webtools_gui.model.model_call import ModelCall, Prompt

_PROMPT_TOKENS = 12_000


@dataclass(frozen=True)
class Answer:
    """What a brain would do. With no decision, the call's `error` says why."""

    who: str
    decision: Decision | None
    call: ModelCall | None = None


async def prompt_for(state: AgentState) -> Prompt:
    """What a model would be asked, for a step that another kind of brain decided."""
    from webtools_gui.brains.llm.prompt import SYSTEM_PROMPT, build_prompt

    return await asyncio.to_thread(build_prompt, state, SYSTEM_PROMPT, _PROMPT_TOKENS, with_screenshot=False)


def with_texts(prompt: Prompt, texts: Mapping[int, str]) -> Prompt:
    """Return `prompt` with other words in the parts at these places. A part that is emptied is left out."""
    parts = (
        part.model_copy(update={"text": texts.get(at, part.text)}) for at, part in enumerate(prompt.parts)
    )
    return prompt.model_copy(update={"parts": tuple(part for part in parts if part.text.strip())})


async def ask_aside(
    brain: Brain, state: AgentState, prompt: Prompt | None = None, *, original: ModelCall | None = None
) -> Answer:
    """Ask a brain about a state, outside any run.

    A model gets `prompt` exactly as it is. Any other brain gets the state, as it would in a run.

    If `original`, the call that `prompt` comes from, is another program's, its images are sent too, and the
    answer is in the call, with no decision.
    """
    from webtools_gui.brains.llm import LlmBrain
    from webtools_gui.pictures.sent import images_in

    if isinstance(brain, LlmBrain) and prompt and original and original.api:
        images = await asyncio.to_thread(images_in, original.request)
        return Answer(brain.model_name, None, await brain.send_external_prompt(prompt, images))
    if isinstance(brain, LlmBrain):
        return Answer(brain.model_name, *await brain.ask(prompt or await prompt_for(state), state))
    return Answer(source_of(brain).value, await brain.decide(replace(state, session=None)))
