import json
from urllib.parse import quote

import pytest

from webtools_gui.model.site import Site, SiteExchange
from webtools_gui.redaction.secrets import Secrets
from webtools_gui.redaction.site import SiteMasker

CLAIMS, SIGNATURE = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJpbmVzIn0", "k3Jd8Qm2Zp0Xw5Lr7Tn1Vb9Yc4Hs6Fg"


def masked(*cookies, text, secrets=None, is_static=False):
    masker = SiteMasker(Secrets(secrets))
    headers = [("Set-Cookie", each) for each in cookies]
    masker.learn_site(
        Site(exchanges=[SiteExchange(step=1, method="GET", url="https://shop.test/", headers=headers)])
    )
    masker.learn_text(text)
    return masker.mask_body(text.encode(), is_static=is_static).decode()


def test_a_cookie_gets_one_stand_in_of_its_shape_however_it_is_spelled():
    value = "9f8e7d6c5b4a3928"
    plain, quoted = masked(
        f"sid={value}; HttpOnly", "theme=midnight", text=f"{value} {quote(f'sid={value}')}"
    ).split()
    assert plain != value and len(plain) == len(value) and int(plain, 16) and quoted == f"sid%3D{plain}"
    assert masked("theme=midnight", text="midnight") == "midnight"


def test_a_token_keeps_its_claims_and_loses_its_signature():
    token = json.loads(masked(text=json.dumps({"jwt": f"{CLAIMS}.{SIGNATURE}"})))["jwt"]
    assert token.startswith(f"{CLAIMS}.") and SIGNATURE not in token


def test_a_short_password_is_masked_in_a_page_and_left_in_a_script():
    given = {"text": "/admin/", "secrets": {"PASSWORD": "admin"}}
    assert (masked(**given), masked(**given, is_static=True)) == ("/{{secret:PASSWORD}}/", "/admin/")


@pytest.mark.parametrize(
    "text",
    [
        "<input type=hidden name=csrf value=@>",
        '<INPUT value="@" name="authenticity_token" type="hidden" />',
        "<input type='hidden' id='_wpnonce' value='@'>",
        '<input readonly name="api_key" value="@">',
        '<meta name="csrf-token" content="@">',
        json.dumps({"html": '<input type="hidden" name="_token" value="@">'}),
        "_csrf=@&user=ines",
        'Content-Disposition: form-data; name="csrfmiddlewaretoken"\r\n\r\n@\r\n',
    ],
)
def test_a_forms_token_is_replaced_though_no_header_sent_it(text):
    before, after = text.split("@")
    result = masked(text=before + SIGNATURE + after)
    assert SIGNATURE not in result and result.startswith(before) and result.endswith(after)


def test_other_fields_keep_their_values():
    text = f'<input name="code" value="{SIGNATURE}"><input type=hidden name=product value={SIGNATURE}>'
    assert masked(text=text) == text
