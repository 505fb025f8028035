"""Another program's prompt as pydantic-ai's messages and tools, so that any model can be asked it."""

import io
import json
from collections.abc import Sequence

from PIL import Image
from pydantic_ai import messages
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition

from webtools_gui.brains.llm.portable_schema import portable_schema
from webtools_gui.model.errors import BrainError
from webtools_gui.model.model_call import Prompt
from webtools_gui.model.prompting.model_reply import FORMAT, IMAGE_MARK, TOOLS, ModelReply, ToolCall


def history_of(prompt: Prompt, images: Sequence[bytes]) -> list[messages.ModelMessage]:
    """Earlier tool calls and their results go as text, since another provider would not know their ids."""
    history: list[messages.ModelMessage] = []
    for part in prompt.parts:
        if part.name == "assistant":
            history.append(messages.ModelResponse([messages.TextPart(part.text)]))
        elif part.name in ("system", "developer"):
            history.append(messages.ModelRequest([messages.SystemPromptPart(part.text)]))
        elif part.name not in (TOOLS, FORMAT):
            history.append(messages.ModelRequest([messages.UserPromptPart(_content_of(part.text, images))]))
    return history


def _content_of(text: str, images: Sequence[bytes]) -> str | list[messages.UserContent]:
    """Return a message's text and images.

    Each image goes where its mark stands, so one whose mark was deleted is left out.
    """
    content: list[messages.UserContent] = []
    start = 0
    for mark in IMAGE_MARK.finditer(text):
        if (number := int(mark[1])) <= len(images):
            content += [text[start : mark.start()], _image_of(images[number - 1], mark[0])]
            start = mark.end()
    if not content:
        return text
    return [each for each in (*content, text[start:]) if not isinstance(each, str) or each.strip()]


def _image_of(data: bytes, mark: str) -> messages.BinaryContent:
    try:
        kind = Image.open(io.BytesIO(data)).get_format_mimetype()
    except (OSError, Image.DecompressionBombError):
        kind = None
    if kind is None:
        raise BrainError(f"{mark} cannot be read. Delete it from the prompt to ask without it")
    return messages.BinaryContent(data, media_type=kind)


def parameters_of(prompt: Prompt, *, takes_schema: bool) -> ModelRequestParameters:
    try:
        shapes = {part.name: json.loads(part.text) for part in prompt.parts if part.name in (TOOLS, FORMAT)}
        tools = [
            ToolDefinition(
                name=tool["name"],
                description=tool.get("description"),
                parameters_json_schema=portable_schema(tool["parameters"]),
                strict=False,
            )
            for tool in shapes.get(TOOLS, ())
            if tool.get("parameters")  # One with none is built into its provider.
        ]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise BrainError(f"The prompt's tools and format must stay JSON as they were: {error}") from None
    if FORMAT not in shapes:
        return ModelRequestParameters(function_tools=tools)
    shape = OutputObjectDefinition(portable_schema(shapes[FORMAT]), name="answer", strict=False)
    return ModelRequestParameters(
        function_tools=tools, output_mode="native" if takes_schema else "prompted", output_object=shape
    )


def reply_in(reply: messages.ModelResponse) -> str:
    calls = tuple(ToolCall.of(call.tool_name, call.args_as_json_str()) for call in reply.tool_calls)
    return ModelReply(text=reply.text or "", tool_calls=calls).write()
