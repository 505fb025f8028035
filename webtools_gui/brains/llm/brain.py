"""The brain that asks a model, and asks again when that may help."""

import asyncio
import copy
import importlib
import logging
import math
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, Self

from webtools_gui.brains.brain import AgentState, BudgetSpentError
from webtools_gui.brains.llm.answer_limit import LEAST_ANSWER_TOKENS, AnswerLimit
from webtools_gui.brains.llm.attempt import Attempt, ModelQuery, OutputMode, Recovery
from webtools_gui.brains.llm.backoff import back_off
from webtools_gui.brains.llm.prompt import MIN_PROMPT_TOKENS, SYSTEM_PROMPT, build_prompt
from webtools_gui.brains.llm.replies import exact_schema, flat_schema, read_decision, read_tool_calls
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
_CUT_OFF = "The answer was cut off for its length. Give a shorter one, with fewer records at a time"
_MORE_ROOM = "To allow a longer answer, raise max_answer_tokens (--max-answer-tokens)."
_PICTURE_PIXELS = {"anthropic": 1_150_000}
"""A provider that shrinks a larger picture itself has its model point into the one that it saw."""
_LEAST_PICTURE_PIXELS = 10_000

log = logging.getLogger(__name__)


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
        max_answer_tokens: int | None = None,
    ) -> None:
        """`timeout` is for one request and `backoff` is the first wait between two, both in seconds.

        In a resumed or forked run, a `system_prompt` or `include_screenshot` that is None is the run's own.
        A screenshot of more than `max_picture_pixels` is shrunk, and the model's points are scaled back.
        `max_answer_tokens` bounds one answer, with the model's thinking.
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
        if max_answer_tokens is not None and max_answer_tokens < 1:
            raise BrainError("max_answer_tokens must be at least 1")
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
        self._sends_union = self._is_own_server
        self._takes_images = True
        self.max_answer_tokens = max_answer_tokens
        self._limit = AnswerLimit(max_answer_tokens, is_own_server=self._is_own_server)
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
        """Return this brain, prompted as `run` was wherever it has no setting of its own."""
        if run.system_prompt is None and not run.sends_screenshot:
            return self
        brain = copy.copy(self)  # The caller may give the same brain to other runs.
        if brain.system_prompt is None:
            brain.system_prompt = run.system_prompt
        if brain.include_screenshot is None:
            brain.include_screenshot = run.sends_screenshot
        return brain

    async def decide(self, state: AgentState) -> Decision:
        recoveries: Counter[Recovery] = Counter()
        tokens_left, rejected = state.tokens_left, None
        async with await self._client() as client:
            while tokens_left is None or tokens_left > 0:
                prompt = await asyncio.to_thread(
                    build_prompt,
                    state,
                    SYSTEM_PROMPT if self.system_prompt is None else self.system_prompt,
                    self.max_prompt_tokens,
                    with_screenshot=bool(self.include_screenshot) and self._takes_images,
                    rejected=rejected,
                    scale=self._scale(state),
                )
                decision, attempt = await self._attempt(client, prompt, state, tokens_left)
                if attempt.recovery is Recovery.IMAGE_REFUSED:
                    attempt = _failed(attempt, f"{attempt.call.error}. The run goes on without screenshots")
                state.report_call(attempt.call)
                if decision:
                    return decision
                recovery = attempt.recovery or Recovery.FATAL
                recoveries[recovery] += 1
                if tokens_left is not None and (tokens_left := tokens_left - attempt.call.usage.tokens) <= 0:
                    break
                rejected = attempt.call if recovery in (Recovery.BAD_ANSWER, Recovery.BAD_SHAPE) else rejected
                await self._recover(client, attempt, recoveries[recovery])
        raise BudgetSpentError("The token budget ran out before the model gave a decision")

    async def ask(self, prompt: Prompt, state: AgentState) -> tuple[Decision | None, ModelCall]:
        """Send `prompt` as it is, with no effect on a run. With no decision, the call's `error` says why."""
        parts = [part.model_copy(update={"tokens": estimate_tokens(part.text)}) for part in prompt.parts]
        prompt = prompt.model_copy(update={"parts": tuple(parts)})
        async with await self._client() as client:
            while True:
                decision, attempt = await self._attempt(client, prompt, state, None)
                if not (self._adjust_limit(attempt) or self._adjust_output(client, attempt)):
                    return decision, attempt.call

    async def send_external_prompt(self, prompt: Prompt, images: Sequence[bytes] = ()) -> ModelCall:
        """Send another program's prompt, with its tools and images. The answer is no decision."""
        return await self._send_as_it_is(ModelQuery(prompt, is_foreign=True, images=images))

    async def check_connection(self) -> str:
        """Make one small request, and say how it went or raise `BrainError`."""
        prompt = Prompt(parts=(PromptPart(name="goal", text="Reply with the word OK.", tokens=6),))
        call = await self._send_as_it_is(ModelQuery(prompt), LEAST_ANSWER_TOKENS)
        if call.error:
            raise BrainError(call.error)
        return f"{self.model_name} answered in {call.usage.duration_ms / 1000:.1f} s"

    async def _send_as_it_is(self, question: ModelQuery, tokens_left: int | None = None) -> ModelCall:
        async with await self._client() as client:
            while self._adjust_limit(
                attempt := await client.send(self._limited(client, question, tokens_left))
            ):
                pass
        return attempt.call

    async def _client(self) -> "AbstractAsyncContextManager[ModelClient]":
        # Importing pydantic-ai takes a second or more, during which the window has to paint.
        await asyncio.to_thread(importlib.import_module, f"{__package__}.client")
        from webtools_gui.brains.llm.client import open_client

        return open_client(self._model, self.model_name, self.model_url, self._timeout)

    async def _attempt(
        self, client: "ModelClient", prompt: Prompt, state: AgentState, tokens_left: int | None
    ) -> tuple[Decision | None, Attempt]:
        output = self._output(client)
        if self._sends_union and output is OutputMode.SCHEMA:
            schema = exact_schema(state)
        else:
            name = self.model_name.lower()
            schema = flat_schema(state, plain_names="claude" in name or "anthropic" in name)
        screenshot, scale = None, 1.0
        if prompt.with_screenshot and state.snapshot.screenshot:
            scale = self._scale(state)
            screenshot = await asyncio.to_thread(numbered_screenshot, state.snapshot, scale=scale)
        question = self._limited(client, ModelQuery(prompt, output, schema, screenshot), tokens_left)
        attempt = await client.send(question)
        if attempt.recovery:
            return None, attempt
        if _has_only_thoughts(attempt):
            return None, self._cut_off(attempt, Recovery.ONLY_THOUGHTS)
        try:
            if attempt.tool_calls:
                decision = read_tool_calls(attempt.tool_calls, state, scale)
            else:
                decision = read_decision(attempt.call.answer, state, scale)
            if isinstance(decision, Act) and decision.operation.type is OperationType.UPLOAD:
                for path in decision.operation.files:
                    await check_upload(path, state)
            return decision, attempt
        except ReplyError as error:
            attempt = replace(attempt, call=attempt.call.model_copy(update={"error_kind": error.kind}))
            if attempt.is_cut_off:
                return None, self._cut_off(attempt, Recovery.BAD_ANSWER)
            return None, _failed(attempt, str(error), Recovery.BAD_ANSWER)

    def _cut_off(self, attempt: Attempt, recovery: Recovery) -> Attempt:
        if self._limit.is_refused and self.max_prompt_tokens > MIN_PROMPT_TOKENS:
            cause = f"The prompt left too little of the context of {self.model_name} for an answer"
            return _failed(attempt, cause, Recovery.TOO_LONG)
        used = attempt.call.usage.output_tokens
        thinking = f"{self.model_name} was cut off after {used:,} tokens, while it was still thinking"
        return _failed(attempt, thinking if recovery is Recovery.ONLY_THOUGHTS else _CUT_OFF, recovery)

    def _scale(self, state: AgentState) -> float:
        pixels = math.prod(state.snapshot.viewport)
        return (
            math.sqrt(min(self.max_picture_pixels / pixels, 1)) if self.max_picture_pixels and pixels else 1
        )

    def _limited(self, client: "ModelClient", question: ModelQuery, tokens_left: int | None) -> ModelQuery:
        most = self._limit.tokens(tokens_left)
        if most and not self.max_answer_tokens:
            most = min(most, client.own_limit or most)
        return replace(question, max_tokens=most, max_tokens_key=self._limit.key)

    def _output(self, client: "ModelClient") -> OutputMode:
        if not any(map(client.offers, self._outputs)):
            log.warning(
                '%s does not offer output="%s", so it is asked for text.', self.model_name, self._outputs[0]
            )
            self._outputs = [OutputMode.TEXT]
        return next(filter(client.offers, self._outputs))

    def _adjust_limit(self, attempt: Attempt) -> bool:
        """Whether the server refused the answer's limit, which the next request then sends otherwise."""
        if attempt.recovery is Recovery.LIMIT_MISNAMED:
            self._limit.rename(attempt.call.request)
        elif attempt.recovery is Recovery.LIMIT_REFUSED:
            self._limit.is_refused = True
        return attempt.recovery in (Recovery.LIMIT_MISNAMED, Recovery.LIMIT_REFUSED)

    def _adjust_output(self, client: "ModelClient", attempt: Attempt) -> bool:
        """Return whether the server refused the way of asking, and another is left."""
        if attempt.recovery is Recovery.UNION_REFUSED and self._sends_union:
            self._sends_union = False
            return True
        return attempt.recovery in (Recovery.OUTPUT_REFUSED, Recovery.UNION_REFUSED) and self._drop_output(
            client
        )

    def _drop_output(self, client: "ModelClient") -> bool:
        """Go on to the next way of asking, if there is one."""
        others = list(filter(client.offers, self._outputs))[1:]
        self._outputs = others or self._outputs
        return bool(others)

    async def _recover(self, client: "ModelClient", attempt: Attempt, count: int) -> None:
        """Make ready for another attempt after the `count`th error of its kind, or raise `BrainError`."""
        cause = attempt.call.error
        if self._adjust_limit(attempt) or self._adjust_output(client, attempt):
            return
        match attempt.recovery:
            case Recovery.BAD_SHAPE if count > 1 and self._drop_output(client):
                pass
            case Recovery.BAD_ANSWER | Recovery.BAD_SHAPE if count > self._max_corrections:
                advice = f". {_MORE_ROOM}" if attempt.is_cut_off else ""
                raise BrainError(
                    f"The model gave no usable decision in {count} answers. The last: {cause}{advice}"
                )
            case Recovery.BAD_ANSWER | Recovery.BAD_SHAPE:
                pass
            case Recovery.ONLY_THOUGHTS:
                if not self._limit.raise_limit():
                    advice = "Give it a larger context." if self._limit.is_refused else _MORE_ROOM
                    raise BrainError(f"{cause}. {advice}")
            case Recovery.IMAGE_REFUSED if self._takes_images:
                self._takes_images = False
            case Recovery.PASSING if count > self._max_retries:
                raise ProviderError(f"{cause}. Gave up after {count} attempts.")
            case Recovery.PASSING:
                await back_off(self._backoff, count, attempt.retry_after, cause)
            case Recovery.TOO_LONG if self.max_prompt_tokens > MIN_PROMPT_TOKENS:
                sent = min(self.max_prompt_tokens, sum(part.tokens for part in attempt.call.prompt.parts))
                self.max_prompt_tokens = max(sent // 2, MIN_PROMPT_TOKENS)
                self._limit.is_refused &= attempt.is_cut_off  # The prompt alone may have been the cause.
            case _:
                raise (BrainError if attempt.recovery is Recovery.TOO_LONG else ProviderError)(cause)


def _failed(attempt: Attempt, cause: str, recovery: Recovery | None = None) -> Attempt:
    return replace(
        attempt, call=attempt.call.model_copy(update={"error": cause}), recovery=recovery or attempt.recovery
    )


def _has_only_thoughts(attempt: Attempt) -> bool:
    """JSON in thoughts that never ended is a draft, and must not be carried out."""
    reply = attempt.call.reply
    is_unclosed = "<think>" in reply and "</think>" not in reply
    return attempt.is_cut_off and (is_unclosed or "{" not in attempt.call.answer)
