"""One request to a model through pydantic-ai, kept as a `ModelCall` whether or not it succeeds."""

import asyncio
import contextlib
import json
import time
from collections.abc import AsyncIterator

from pydantic_ai import messages
from pydantic_ai.direct import model_request
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from webtools_gui.brains.llm import external_prompts
from webtools_gui.brains.llm.attempt import Attempt, ModelQuery, OutputMode, Recovery
from webtools_gui.brains.llm.connecting import CapturedBodies, connect, current_wire
from webtools_gui.brains.llm.prompt import messages_of
from webtools_gui.brains.llm.retryable_errors import explain_error, failed_answer_in
from webtools_gui.brains.prices import Tokens, cost_of
from webtools_gui.brains.providers import split_name
from webtools_gui.model.model_call import ModelCall, Usage
from webtools_gui.model.text import estimate_tokens

_TOOL = "decide"


class ModelClient:
    """A model that is ready to be asked."""

    def __init__(self, model: Model, name: str, key_variable: str | None, timeout: float) -> None:
        self._model = model
        self._name = name
        self._key_variable = key_variable
        self._timeout = timeout

    def offers(self, output: OutputMode) -> bool:
        if getattr(self._model, "custom_output_text", None) is not None:
            return output is OutputMode.TEXT  # pydantic-ai's TestModel, told to answer in text.
        if output is OutputMode.SCHEMA:
            # Anthropic enforces only closed schemas, in which a record could have no keys of its own.
            is_open = self._model.system != "anthropic"
            return is_open and bool(self._model.profile.get("supports_json_schema_output", False))
        return output is OutputMode.TEXT or bool(self._model.profile.get("supports_tools", True))

    @property
    def own_limit(self) -> int | None:
        """The most tokens of an answer, if the model's own settings say."""
        return (self._model.settings or {}).get("max_tokens")

    async def send(self, question: ModelQuery) -> Attempt:
        if question.is_foreign:
            history = external_prompts.history_of(question.prompt, question.images)
            shape = external_prompts.parameters_of(
                question.prompt, takes_schema=self.offers(OutputMode.SCHEMA)
            )
        else:
            history, shape = [_request_of(question)], _shape_of(question)
        settings = ModelSettings(max_retries=0)
        if question.max_tokens and question.max_tokens_key:
            settings["extra_body"] = {question.max_tokens_key: question.max_tokens}
        elif question.max_tokens:
            settings["max_tokens"] = question.max_tokens
        wire = CapturedBodies()
        token = current_wire.set(wire)
        started = time.perf_counter()
        reply, recovery, cause, retry_after, answer = None, None, None, None, ""
        try:
            async with asyncio.timeout(self._timeout):
                reply = await model_request(
                    self._model,
                    history,
                    model_settings=settings,
                    model_request_parameters=shape,
                )
        except Exception as error:  # Each SDK has errors of its own, and so has a caller's model.
            server = wire.url or "the model's server"
            recovery, cause = explain_error(error, question, self._name, server, self._key_variable)
            retry_after, answer = getattr(error, "retry_after", None), failed_answer_in(error)
        finally:
            current_wire.reset(token)
        if reply and reply.finish_reason == "content_filter":
            recovery, cause = (
                Recovery.FATAL,
                f"The content filter of {self._name} refused the prompt or the answer",
            )
        duration = Usage(duration_ms=1000 * (time.perf_counter() - started))
        tool_calls = tuple(map(_arguments_of, reply.tool_calls)) if reply else ()
        if reply:
            answer = (
                external_prompts.reply_in(reply)
                if question.is_foreign
                else "\n".join(tool_calls) or reply.text or ""
            )
        answer = answer.encode(errors="replace").decode()
        call = ModelCall(
            model=self._name,
            prompt=question.prompt,
            request=wire.mask(wire.request or _as_json(*history)),
            reply=wire.mask(wire.reply or (_as_json(reply) if reply else "")),
            answer=wire.mask(answer),
            error=cause and wire.mask(cause),
            usage=duration + _usage_of(reply, question, answer, wire.url) if reply else duration,
        )
        is_cut_off = reply is not None and reply.finish_reason == "length"
        return Attempt(call, recovery, retry_after, is_cut_off, tuple(map(wire.mask, tool_calls)))


@contextlib.asynccontextmanager
async def open_client(
    model: str | Model, name: str, url: str | None, timeout: float
) -> AsyncIterator[ModelClient]:
    """Keys are read each time, so that one that was corrected takes effect at once."""
    connected, http = await asyncio.to_thread(connect, model, url, timeout)
    provider = split_name(model, url)[0] if isinstance(model, str) else None
    async with http or contextlib.nullcontext():
        yield ModelClient(connected, name, provider.key_variable if provider else None, timeout)


def _request_of(question: ModelQuery) -> messages.ModelRequest:
    system, user = messages_of(question.prompt)
    content: str | list[messages.UserContent] = user
    if question.screenshot:
        content = [
            user,
            messages.BinaryContent(question.screenshot, media_type="image/jpeg"),
        ]
    head = [messages.SystemPromptPart(system)] if system else []
    return messages.ModelRequest(parts=[*head, messages.UserPromptPart(content)])


def _shape_of(question: ModelQuery) -> ModelRequestParameters:
    if question.schema is None or question.output is OutputMode.TEXT:
        return ModelRequestParameters()
    if question.output is OutputMode.SCHEMA:
        shape = OutputObjectDefinition(question.schema, name="decision", strict=False)
        return ModelRequestParameters(
            output_mode="native", output_object=shape, prompted_output_template=False
        )
    tool = ToolDefinition(
        name=_TOOL,
        description="Give the next decision.",
        parameters_json_schema=question.schema,
        kind="output",
        strict=False,
    )
    return ModelRequestParameters(output_mode="tool", output_tools=[tool], allow_text_output=False)


def _arguments_of(call: messages.ToolCallPart) -> str:
    """A tool that the model made up, and called with nothing, names the kind."""
    if call.args in (None, {}, "", "{}"):
        return json.dumps({"kind": call.tool_name})
    arguments = call.args if isinstance(call.args, str) else json.dumps(call.args, ensure_ascii=False)
    return arguments.encode(errors="replace").decode()


def _usage_of(reply: messages.ModelResponse, question: ModelQuery, answer: str, url: str) -> Usage:
    """A server that counts no tokens gets an estimate, or a budget would never run out."""
    used = reply.usage
    if not used.input_tokens and not used.output_tokens:
        asked = sum(estimate_tokens(text) for text in messages_of(question.prompt))
        return Usage(input_tokens=asked, output_tokens=estimate_tokens(answer))
    tokens = Tokens(used.input_tokens, used.output_tokens, used.cache_read_tokens, used.cache_write_tokens)
    is_priced = used.cost is not None and not url  # By a caller's own model.
    cost = float(used.cost or 0) if is_priced else cost_of(reply.model_name or "", tokens, url)
    return Usage(input_tokens=used.input_tokens, output_tokens=used.output_tokens, cost=cost)


def _as_json(*sent: messages.ModelMessage) -> str:
    """Return messages as JSON. For a model that sends nothing over HTTP that we can see."""
    try:
        return messages.ModelMessagesTypeAdapter.dump_json([*sent]).decode()
    except ValueError:
        return ascii(sent)
