import base64
import html
import json
import random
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


def in_base64(text, alphabet=b"+/", charset="utf-8"):
    return base64.b64encode(text.encode(charset), alphabet).decode()


stacks = st.lists(st.sampled_from(list(ENCODINGS)), max_size=2)
layers = st.tuples(st.text("ab:é?>", max_size=5), st.text("c&~", max_size=4), st.sampled_from([b"+/", b"-_"]))


@settings(max_examples=200)
@given(
    passwords, stacks, st.lists(st.tuples(layers, stacks), min_size=1, max_size=2), st.text("x/", max_size=3)
)
def test_a_password_is_masked_in_base64_at_any_alignment_and_among_other_encodings(
    password, inner, outer, path
):
    def spelled(text):
        for name in inner:
            text = ENCODINGS[name](text)
        for (before, after, alphabet), stack in outer:
            text = in_base64(f"{before} {text} {after}", alphabet)
            for name in stack:
                text = ENCODINGS[name](text)
        return f"/in?state={path}{text}&page=2"

    masker = Masker({password: "{{secret:P}}"})
    masked = masker.mask(spelled(password))
    assert masked.startswith(f"/in?state={path}") and masked.endswith("&page=2")
    assert masked.count("{{secret:P}}") == 1 and masker.mask(masked) == masked
    if len(outer) == 1 and not inner and not outer[0][1]:  # Nothing is left of it, and nothing else is lost.
        other = "X" * len(password.encode())
        assert re.sub(r"base64\w*", "", masked).replace("-", "+").replace("_", "/") == re.sub(
            r"base64\w*", "", Masker({other: "{{secret:P}}"}).mask(spelled(other))
        ).replace("-", "+").replace("_", "/")


@pytest.mark.parametrize("alphabet", [b"+/", b"-_"])
@pytest.mark.parametrize("before", ["", "a", "ab"])
@pytest.mark.parametrize("password", ["{{>>>???}}", "1234", "pässwörd"])
async def test_a_masked_token_is_whole_again_once_it_is_filled(password, before, alphabet):
    secrets = Secrets({"P": password})
    token = in_base64(
        f'{before}{{"user": "ines", "password": "{password}", "again": "{password}"}}', alphabet
    )
    for text in (f"head.{token}.signature", f"/?state={quote(token, safe='')}", in_base64(f"t={token}")):
        assert "{{secret:P}}" in (masked := secrets.mask(text))
        assert await secrets.fill_known(masked) == text


def test_a_basic_header_is_masked_as_a_browser_or_a_script_writes_it():
    masker = Masker({"pässwörd": "{{secret:P}}"})
    for charset in ("utf-8", "latin-1"):
        masked = masker.mask("Basic " + in_base64("ines:pässwörd", charset=charset))
        assert masked.rstrip("=") == "Basic aW5lbase64(s:{{secret:P}})"
    assert re.search(masker.pattern, in_base64("ines:pässwörd"))


def test_tokens_of_several_alignments_in_one_path_are_all_masked():
    token = in_base64("hunter2-Zq").rstrip("=")
    masked = Masker({"hunter2-Zq": "{{secret:P}}"}).mask("/".join([token] * 9))
    assert re.fullmatch(r"(base64\((\{\{secret:P}})+\))+", masked)


def test_short_secrets_spoil_no_image_and_no_random_token():
    noise = random.Random(1).randbytes(30_000)
    masker = Masker({"pin": "*", "1234": "*"})
    token = base64.b64encode(noise + b" pin 1234 " + noise).decode()
    assert masker.mask(token) == token
    for start in (b"\xff\xd8\xff\xe0\0\0", b"\x89PNG\r\n\x1a\n\0"):
        image = base64.b64encode(start + noise).decode() + "/pin+1234"
        for body in (f'"data:image/png;base64,{image}", "1234"', f'["{image}", "1234"]'.replace("/", r"\/")):
            assert masker.mask(body) == body.replace('"1234"', '"*"')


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
