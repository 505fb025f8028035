import html
import json
import re
from dataclasses import dataclass
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from webtools_gui.redaction.masker import Masker
from webtools_gui.redaction.secrets import Secrets

ENCODINGS = {
    "path": quote,
    "query": quote_plus,
    "component": lambda text: quote(text, safe="!~*'()"),
    "strict query": lambda text: quote_plus(text).replace("~", "%7E"),
    "lower-case query": lambda text: re.sub("%..", lambda found: found[0].lower(), quote_plus(text)),
    "Windows-1252 form": lambda text: quote_plus(text, encoding="cp1252", errors="xmlcharrefreplace"),
    "HTML": html.escape,
    "ASCII HTML": lambda text: html.escape(text).encode("ascii", "xmlcharrefreplace").decode(),
    "JSON": lambda text: json.dumps(text)[1:-1],
    "PHP's JSON": lambda text: json.dumps(text, ensure_ascii=False)[1:-1].replace("/", r"\/"),
    "Go's JSON": lambda text: re.sub("[<>&]", lambda c: f"\\u{ord(c[0]):04x}", json.dumps(text)[1:-1]),
    "repr": lambda text: ascii(text)[1:-1],
    "repr of bytes": lambda text: repr(text.encode())[2:-1],
}
PIECES = [*" \t\n!\"#$%&'*+/;<=>?@\\|~aF2ö€密🔑", "%25", "&amp;", "\\u0041", "  "]
passwords = st.lists(st.sampled_from(PIECES), max_size=8).map(lambda middle: f"Zq7{''.join(middle)}9Xw")


@settings(max_examples=300)
@given(passwords, st.lists(st.sampled_from(list(ENCODINGS)), max_size=4))
@example('Zq7kk p@ss&w/ö"+!~*vv9Xw', ["strict query", "component", "HTML"])
def test_a_password_is_masked_under_any_stack_of_encodings(password, stack):
    spelled = password
    for name in stack:
        spelled = ENCODINGS[name](spelled)
    masked = Masker({password: "{{secret:P}}"}).mask(f"/in?next={spelled}&page=2")
    assert masked == "/in?next={{secret:P}}&page=2"


@pytest.mark.parametrize("password", ["&&&&", "%%%%", "\\\\\\\\!", "@ @ @", "密码密码", '"quoted"'])
@pytest.mark.parametrize("encoding", ["query", "HTML", "JSON"])
def test_a_password_may_begin_and_end_with_signs(password, encoding):
    twice = ENCODINGS[encoding](ENCODINGS[encoding](password))
    assert Masker({password: "*"}).mask(f"a {twice} b") == "a * b"


@pytest.mark.parametrize("text", ["\\" * 20_000, "%" + "25" * 20_000, "&" + "amp;" * 20_000], ids=len)
def test_a_long_run_of_signs_is_left_as_it_is(text):
    assert Masker({"\\\\&%!": "*", "&&&!": "*"}).mask(text) == text


def test_text_that_only_resembles_a_secret_stays():
    masker = Masker({"p@ss word": "*", "pin": "*", "ab": "*", "secret": "*"})
    text = "p%41ss word, pass word, spinach, ab, {{secret:A}}"
    assert masker.mask(text) == text
    assert masker.mask("pin, p@ss+word") == "*, *"


def test_any_value_is_masked():
    class Message(BaseModel):
        type: str

    @dataclass
    class Line:
        text: str

    def value_with(word):
        return {"a": [Message(type=word), Line(word), (word, 1, None), {word}, b"\xff" + word.encode()]}

    assert Masker({"hunter2": "*"}).mask_value(value_with("hunter2")) == value_with("*")


async def test_two_secrets_with_one_value_keep_both_names():
    first, second = Secrets({"MAIL": "hunter2", "SHOP": "hunter2"}), Secrets()
    second.update(first)
    for secrets in (first, second):
        assert await secrets.fill_known("{{secret:MAIL}} {{secret:shop}}") == "hunter2 hunter2"
        assert secrets.mask("hunter2") == "{{secret:MAIL}}"


async def test_a_placeholder_gives_back_the_value_that_it_was_put_for():
    secrets = Secrets({"MAIL": "hunter2", "SHOP": "hunter2", "BANK": "earlier"})
    secrets.add("MAIL", "changed")
    secrets.add("BANK", "later")
    assert secrets.mask("hunter2 earlier") == "{{secret:SHOP}} {{secret:BANK}}"
    assert await secrets.fill_known(secrets.placeholder_for("earlier")) == "earlier"
