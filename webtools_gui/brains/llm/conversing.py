"""Another program's prompt as pydantic-ai's messages and tools, so that any model can be asked it."""

import json

from pydantic_ai import messages
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition

from webtools_gui.model.errors import BrainError
from webtools_gui.model.model_call import Prompt
from webtools_gui.model.prompting.said import FORMAT, TOOLS, Said, ToolCall


def history_of(prompt: Prompt) -> list[messages.ModelMessage]:
    """Earlier tool calls and their results go as text, since another provider would not know their ids."""
    history: list[messages.ModelMessage] = []
    for part in prompt.parts:
        if part.name == "assistant":
            history.append(messages.ModelResponse([messages.TextPart(part.text)]))
        elif part.name in ("system", "developer"):
            history.append(messages.ModelRequest([messages.SystemPromptPart(part.text)]))
        elif part.name not in (TOOLS, FORMAT):
            history.append(messages.ModelRequest([messages.UserPromptPart(part.text)]))
    return history


def parameters_of(prompt: Prompt, *, takes_schema: bool) -> ModelRequestParameters:
    try:
        shapes = {part.name: json.loads(part.text) for part in prompt.parts if part.name in (TOOLS, FORMAT)}
        tools = [
            ToolDefinition(
                name=tool["name"],
                description=tool.get("description"),
                parameters_json_schema=tool["parameters"],
                strict=False,
            )
            for tool in shapes.get(TOOLS, ())
            if tool.get("parameters")  # One with none is built into its provider.
        ]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise BrainError(f"The prompt's tools and format must stay JSON as they were: {error}") from None
    if FORMAT not in shapes:
        return ModelRequestParameters(function_tools=tools)
    shape = OutputObjectDefinition(shapes[FORMAT], name="answer", strict=False)
    return ModelRequestParameters(
        function_tools=tools, output_mode="native" if takes_schema else "prompted", output_object=shape
    )


def said_in(reply: messages.ModelResponse) -> str:
    calls = tuple(ToolCall.of(call.tool_name, call.args_as_json_str()) for call in reply.tool_calls)
    return Said(text=reply.text or "", tool_calls=calls).write()
