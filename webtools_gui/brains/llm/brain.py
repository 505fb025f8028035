"""The brain that asks a model, and asks again when that may help."""

import asyncio
import copy
import importlib
import math
import random
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING, Literal, Self

from webtools_gui.brains.brain import AgentState, BudgetSpentError
from webtools_gui.brains.llm.attempt import Attempt, Fault, OutputMode, Question
from webtools_gui.brains.llm.prompt import MIN_PROMPT_TOKENS, SYSTEM_PROMPT, build_prompt
from webtools_gui.brains.llm.replies import exact_schema, flat_schema, read_decision
from webtools_gui.brains.llm.uploads import check_upload
from webtools_gui.brains.providers import COMPATIBLE, check_url, split_name
from webtools_gui.model.decision import Act, Decision
from webtools_gui.model.errors import BrainError, ProviderError
from webtools_gui.model.model_call import ModelCall, Prompt, PromptPart
from webtools_gui.model.operation import OperationType
from webtools_gui.model.prompting.contract import ReplyError
from webtools_gui.model.run import Run, Source
from webtools_gui.model.text import estimate_tokens
from webtools_gui.pictures.drawing import numbered_screenshot

if TYPE_CHECKING:
    from pydantic_ai.models import Model

    from webtools_gui.brains.llm.client import ModelClient

_HOSTED_PROMPT_TOKENS, _OWN_SERVER_PROMPT_TOKENS = 12_000, 4_000
_LONG_ANSWER_TOKENS, _LEAST_ANSWER_TOKENS = 4_000, 1_000
_CUT_OFF = "The answer was cut off for its length. Give a shorter one, with fewer records at a time"
_PICTURE_PIXELS = {"anthropic": 1_150_000}
"""A provider that shrinks a larger picture itself has its model point into the one that it saw."""
_LEAST_PICTURE_PIXELS = 10_000
_LONGEST_BACKOFF_S, _LONGEST_WAIT_S = 30, 300


class LlmBrain:
    """Decides by asking `model`: a name such as `openai:gpt-6.1-sol`, or a pydantic-ai `Model`."""

    source = Source.MODEL

    def __init__(
        self,
        model: "str | Model",
        *,
        model_url: str | None = None,
        system_prompt: str | None = None,
        include_screenshot: bool | None = None,
        max_prompt_tokens: int | None = None,
        output: Literal["auto", "tool", "schema", "text"] = "auto",
        timeout: float = 180,
        max_corrections: int = 3,
        max_retries: int = 5,
        backoff: float = 0.5,
        max_picture_pixels: int | None = None,
    ) -> None:
        """`timeout` is for one request and `backoff` is the first wait between two, both in seconds.

        In a resumed or forked run, a `system_prompt` or `include_screenshot` that is None is the run's own.
        A screenshot of more than `max_picture_pixels` is shrunk, and the model's points are scaled back.
        """
        self._model = model.strip() if isinstance(model, str) else model
        self.model_name = self._model if isinstance(self._model, str) else self._model.model_name
        self.is_named = isinstance(model, str)
        """Whether its name and URL are enough to make it again."""
        self.model_url = (model_url or "").strip() or None
        if self.model_url:
            check_url(self.model_url)
        if max_prompt_tokens is not None and max_prompt_tokens < MIN_PROMPT_TOKENS:
            raise BrainError(f"max_prompt_tokens must be at least {MIN_PROMPT_TOKENS}")
        if output not in ("auto", *OutputMode):
            raise BrainError(f"output must be one of auto, {', '.join(OutputMode)}")

        provider = split_name(self.model_name, self.model_url)[0] if isinstance(model, str) else None
        self._is_own_server = provider is not None and (
            provider.id in ("ollama", COMPATIBLE.id)
            or (provider.id == "openai" and self.model_url is not None)
        )
        # A small server can enforce a schema, but its model may know nothing of tools.
        usual = (
            list(OutputMode) if self._is_own_server else [OutputMode.TOOL, OutputMode.SCHEMA, OutputMode.TEXT]
        )
        self._outputs = usual if output == "auto" else [OutputMode(output)]
        self.system_prompt = system_prompt
        self.include_screenshot = include_screenshot
        self.max_prompt_tokens = max_prompt_tokens or (
            _OWN_SERVER_PROMPT_TOKENS if self._is_own_server else _HOSTED_PROMPT_TOKENS
        )
        if max_picture_pixels is not None and max_picture_pixels < _LEAST_PICTURE_PIXELS:
            raise BrainError(f"max_picture_pixels must be at least {_LEAST_PICTURE_PIXELS}")
        self.max_picture_pixels = max_picture_pixels or _PICTURE_PIXELS.get(provider.id if provider else "")
        self._timeout = timeout
        self._max_corrections = max_corrections
        self._max_retries = max_retries
        self._backoff = backoff

    def continuing(self, run: Run) -> Self:
        """This brain, prompted as `run` was wherever it has no setting of its own."""
        if run.system_prompt is None and not run.sends_screenshot:
            return self
        brain = copy.copy(self)  # The caller may give the same brain to other runs.
        if brain.system_prompt is None:
            brain.system_prompt = run.system_prompt
        if brain.include_screenshot is None:
            brain.include_screenshot = run.sends_screenshot
        return brain

    async def decide(self, state: AgentState) -> Decision:
        faults: Counter[Fault] = Counter()
        tokens_left, rejected = state.tokens_left, None
        async with await self._client() as client:
            while tokens_left is None or tokens_left > 0:
                prompt = await asyncio.to_thread(
                    build_prompt,
                    state,
                    SYSTEM_PROMPT if self.system_prompt is None else self.system_prompt,
                    self.max_prompt_tokens,
                    with_screenshot=bool(self.include_screenshot),
                    rejected=rejected,
                    scale=self._scale(state),
                )
                decision, attempt = await self._attempt(client, prompt, state, tokens_left)
                state.report_call(attempt.call)
                if decision:
                    return decision
                fault = attempt.fault or Fault.FATAL
                faults[fault] += 1
                if tokens_left is not None and (tokens_left := tokens_left - attempt.call.usage.tokens) <= 0:
                    break
                rejected = attempt.call if fault is Fault.BAD_ANSWER else rejected
                await self._recover(client, attempt, faults[fault])
        raise BudgetSpentError("The token budget ran out before the model gave a decision")

    async def ask(self, prompt: Prompt, state: AgentState) -> tuple[Decision | None, ModelCall]:
        """Send `prompt` as it is, with no effect on a run. With no decision, the call's `error` says why."""
        parts = [part.model_copy(update={"tokens": estimate_tokens(part.text)}) for part in prompt.parts]
        prompt = prompt.model_copy(update={"parts": tuple(parts)})
        async with await self._client() as client:
            while True:
                decision, attempt = await self._attempt(client, prompt, state, None)
                if attempt.fault is not Fault.OUTPUT_REFUSED or not self._drop_output(client):
                    return decision, attempt.call

    async def converse(self, prompt: Prompt, images: Sequence[bytes] = ()) -> ModelCall:
        """Send another program's prompt, with its tools and images. The answer is no decision."""
        question = Question(prompt, max_tokens=self._answer_limit(None), is_foreign=True, images=images)
        async with await self._client() as client:
            return (await client.send(question)).call

    async def check_connection(self) -> str:
        """Make one small request, and say how it went or raise `BrainError`."""
        prompt = Prompt(parts=(PromptPart(name="goal", text="Reply with the word OK.", tokens=6),))
        async with await self._client() as client:
            call = (await client.send(Question(prompt, max_tokens=_LEAST_ANSWER_TOKENS))).call
        if call.error:
            raise BrainError(call.error)
        return f"{self.model_name} answered in {call.usage.duration_ms / 1000:.1f} s"

    async def _client(self) -> "AbstractAsyncContextManager[ModelClient]":
        # Importing pydantic-ai takes a second or more, during which the window has to paint.
        await asyncio.to_thread(importlib.import_module, f"{__package__}.client")
        from webtools_gui.brains.llm.client import open_client

        return open_client(self._model, self.model_name, self.model_url, self._timeout)

    async def _attempt(
        self, client: "ModelClient", prompt: Prompt, state: AgentState, tokens_left: int | None
    ) -> tuple[Decision | None, Attempt]:
        output = self._output(client)
        schema = (
            exact_schema(state) if self._is_own_server and output is OutputMode.SCHEMA else flat_schema(state)
        )
        screenshot, scale = None, 1.0
        if prompt.with_screenshot and state.snapshot.screenshot:
            scale = self._scale(state)
            screenshot = await asyncio.to_thread(numbered_screenshot, state.snapshot, scale=scale)
        attempt = await client.send(
            Question(prompt, output, schema, screenshot, self._answer_limit(tokens_left))
        )
        if attempt.fault:
            return None, attempt
        try:
            decision = read_decision(attempt.call.answer, state, scale)
            if isinstance(decision, Act) and decision.operation.type is OperationType.UPLOAD:
                await check_upload(decision.operation.value or "", state)
            return decision, attempt
        except ReplyError as error:
            cause = _CUT_OFF if attempt.is_cut_off else str(error)
            refused = attempt.call.model_copy(update={"error": cause, "error_kind": error.kind})
            return None, Attempt(refused, Fault.BAD_ANSWER)

    def _scale(self, state: AgentState) -> float:
        pixels = math.prod(state.snapshot.viewport)
        return (
            math.sqrt(min(self.max_picture_pixels / pixels, 1)) if self.max_picture_pixels and pixels else 1
        )

    def _answer_limit(self, tokens_left: int | None) -> int | None:
        """Keep a model that rambles from running far past the budget, or for ever on a slow machine."""
        if tokens_left is not None and tokens_left < _LONG_ANSWER_TOKENS:
            return max(tokens_left, _LEAST_ANSWER_TOKENS)
        return _LONG_ANSWER_TOKENS if self._is_own_server else None

    def _output(self, client: "ModelClient") -> OutputMode:
        return next(filter(client.offers, self._outputs), OutputMode.TEXT)

    def _drop_output(self, client: "ModelClient") -> bool:
        """Go on to the next way of asking, if there is one."""
        others = list(filter(client.offers, self._outputs))[1:]
        self._outputs = others or self._outputs
        return bool(others)

    async def _recover(self, client: "ModelClient", attempt: Attempt, count: int) -> None:
        """Make ready for another attempt after the `count`th fault of its kind, or raise `BrainError`."""
        cause = attempt.call.error
        match attempt.fault:
            case Fault.BAD_ANSWER if count > self._max_corrections:
                raise BrainError(f"The model gave no usable decision in {count} answers. The last: {cause}")
            case Fault.BAD_ANSWER:
                pass
            case Fault.PASSING if count > self._max_retries:
                raise ProviderError(f"{cause}. Gave up after {count} attempts.")
            case Fault.PASSING if (attempt.retry_after or 0) > _LONGEST_WAIT_S:
                raise ProviderError(f"{cause}. It asks to wait {attempt.retry_after:.0f} s, so resume later.")
            case Fault.PASSING:
                # The jitter keeps workers that share a rate limit from coming back together.
                wait = min(self._backoff * 2 ** (count - 1), _LONGEST_BACKOFF_S) * random.uniform(1, 1.25)
                await asyncio.sleep(max(wait, attempt.retry_after or 0))
            case Fault.TOO_LONG if self.max_prompt_tokens > MIN_PROMPT_TOKENS:
                sent = min(self.max_prompt_tokens, sum(part.tokens for part in attempt.call.prompt.parts))
                self.max_prompt_tokens = max(sent // 2, MIN_PROMPT_TOKENS)
            case Fault.OUTPUT_REFUSED if self._drop_output(client):
                pass
            case _:
                raise (BrainError if attempt.fault is Fault.TOO_LONG else ProviderError)(cause)
