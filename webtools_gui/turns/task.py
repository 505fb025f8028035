"""The task that a prompt gives."""

import re

from webtools_gui.model.model_call import Prompt
from webtools_gui.model.text import shorten
from webtools_gui.turns.messages import incoming
from webtools_gui.turns.numbers import LISTED

_ENCLOSED = (
    ("<user_request>\n", "\n</user_request>"),
    ("<goal><![CDATA[", "]]></goal>"),
    ("<goal>", "</goal>"),
    ('Your ultimate task is: """', '"""'),
)
_ON_A_LINE = re.compile(
    r"^(?:Task|Goal|Objective): *+(.+)"
    r"|^instruction: Find the most relevant element .{0,60} following action: (.+)\. *$",
    re.M,
)
_LONGEST = 2000


def task_in(prompt: Prompt) -> str:
    """Return the task in an agent's first prompt, or an empty text if it cannot be told from the rest."""
    told = [part.text for part in incoming(prompt) if part.name != "tool"]
    # Stagehand's agent has its goal in the system prompt. Other system prompts have examples.
    system = [part.text for part in prompt.parts if part.name == "system" and "<goal>" in part.text]
    for text in (*told, *system):
        for opening, closing in _ENCLOSED:
            task, is_closed, _ = text.partition(opening)[2].partition(closing)
            if is_closed:
                return shorten(task, _LONGEST)
        if stated := _ON_A_LINE.search(text):
            return shorten(stated[stated.lastindex or 0], _LONGEST)
    # With tools, the page comes in their results, so the user's message is the task alone.
    has_tools = any(part.name == "tools" for part in prompt.parts)
    is_task = has_tools and told and len(told[0]) <= _LONGEST and not LISTED.search(told[0])
    return shorten(re.sub(r"\[image \d+\]", "", told[0]), _LONGEST) if is_task else ""
