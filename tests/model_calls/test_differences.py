"""What a replay says of a prompt that is not the recorded one."""

import json

import pytest

from webtools_gui.model_calls.dialects import dialect_at
from webtools_gui.model_calls.exchanges import Exchange
from webtools_gui.model_calls.replaying import Replayer, _Recorded


def asking(text):
    body = json.dumps({"messages": [{"role": "user", "content": text}]}).encode()
    return Exchange(dialect_at("/chat/completions"), "/chat/completions", body, {}, "")


@pytest.mark.parametrize(
    ("today", "how"),
    [
        ("Ada has hunter2.\nGo with hunter2", '"Go" is now "Go with {{secret:PASSWORD}}"'),
        ("Bob has hunter2.\nGo", '"Ada has {{secret:PASSWORD}}." has changed'),
    ],
)
def test_a_difference_never_shows_a_password(today, how):
    recorded, told = asking("Ada has {{secret:PASSWORD}}.\nGo"), []
    recorded.answer_with("{}")
    Replayer([_Recorded(1, recorded.as_call())], False, told.append).answer(asking(today))
    assert how in told[0] and "hunter2" not in told[0]
