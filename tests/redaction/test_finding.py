import time

import pytest

from webtools_gui.redaction.credentials import mask_credentials
from webtools_gui.redaction.environment import secrets_in
from webtools_gui.redaction.finding import secrets_in_address, secrets_in_command, secrets_in_text
from webtools_gui.redaction.names import kind_of_field
from webtools_gui.redaction.secrets import Secrets
from webtools_gui.redaction.source_code import secrets_in_source, without_common_passwords

# In pieces, so that no scanner takes this file for a leak.
GITHUB = "ghp" + "_" + "a1B2c3D4e5F6" * 3
STRIPE = "sk" + "_test_" + "51Hq8LmZx0Vb7Nw2Kd9Rt4Ys"
AWS_ID = "AKIA" + "Q7ZP4MXW2BNV6TLC"
JWT = "eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiI0MiJ9.c2lnbmVkLWJ5LW5vYm9keQ"


def values(found):
    return list(dict.fromkeys(value for _, value in found))


def test_the_secrets_of_an_environment_are_told_from_its_settings():
    secret = {
        "STRIPE_SECRET_KEY": STRIPE,
        "GITHUB_TOKEN": "plain-token-1",
        "APP_PASSWORD": "swordfish",
        "AWS_SECRET_ACCESS_KEY": "/Kq7vN2xw+Lp0Zr8Tb5Yc1Md4Hs6Gf9Ja3Ue7Wi",
        "PGPASSWORD": "pg-pw",
        "DB_PASS": "x9!k",
        "SECRET_KEY_BASE": "0a1b2c3d4e5f",
        "DEEPL_KEY": "7f3a9c1e5b2d48f0",
        "CARD_PIN": "4821",
        "TOTP_SECRET": "KRUGS4ZANFZSAYJA",
        "MFA_SEED": "krug s4za nfzs ayja",
        "MY_GH": GITHUB,
    }
    ordinary = {
        "PWD": "/home/ada/shop",
        "TOKENIZERS_PARALLELISM": "false",
        "MAX_TOKENS": "4096",
        "SSH_AUTH_SOCK": "/run/user/1000/ssh",
        "GOOGLE_APPLICATION_CREDENTIALS": "./keys/google.json",
        "PASSWORD_MIN_LENGTH": "1200",
        "TOKEN_URL": "https://id.test/token",
        "STRIPE_PUBLISHABLE_KEY": "pk_live_a1B2c3D4e5F6",
        "OPENAI_API_KEY": "not-needed",
        "SORT_KEY": "created_at",
        "XDG_SESSION_ID": "c2",
        "GIT_COMMIT": "9fceb02d0ae598e95dc970b74767f19372d61af8",
    }
    others = {"DATABASE_URL": "postgres://ada:s3cr3t-db@db/shop", "WEBTOOLS_SECRET_SHOP": "a"}
    others |= {
        "CHAT_WEBHOOK_URL": "https://chat.test/services/T01/Zr8Tb5Yc1Md4Hs6G",
        "ORDER_WEBHOOK_URL": "https://shop.test/hooks/orders",
        "OTLP_HEADERS": "Authorization=Bearer q8Zr2LmX0vB7",
        "TASK": "Sign in with the password hunter2",
    }
    assert secrets_in(secret | ordinary | others) == secret | {
        "DATABASE_URL_PASSWORD": "s3cr3t-db",
        "SHOP": "a",
        "CHAT_WEBHOOK_URL_TOKEN": "Zr8Tb5Yc1Md4Hs6G",
        "OTLP_HEADERS_TOKEN": "q8Zr2LmX0vB7",
        "TASK_PASSWORD": "hunter2",
    }


@pytest.mark.parametrize(
    ("address", "found"),
    [
        ("/reset?token=abc123def&lang=de", ["abc123def"]),
        ("/done?code=4%2F0AX4XfWh7kq", ["4%2F0AX4XfWh7kq"]),
        ("/callback?code=481516&state=x", ["481516"]),
        ("/app#access_token=at-99-xyz&token_type=bearer&expires_in=3600", ["at-99-xyz"]),
        ("/#/verify?resetToken=r3s3t-me", ["r3s3t-me"]),
        ("/login?next=%2Fa%3Fapi_key%3Dk-1234567", ["k-1234567"]),
        (f"/in?t={JWT}", [JWT]),
        ("/shop?code=DE&state=BY", []),
        ("/shop?code=SKU-12345-XL&key=sortByPriceUp&token=USDC", []),
        ("/shop?code=SUMMER2026&promo_code=blue-widget-2024", []),
        ("/list?pageToken=CiAKGjBpNDd2Nmp2", []),
    ],
)
def test_secrets_are_found_in_an_address(address, found):
    assert values(secrets_in_address(f"https://shop.test{address}")) == found


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (f"using {GITHUB}, {STRIPE} and {AWS_ID}.", [GITHUB, STRIPE, AWS_ID]),
        ("pay with 4242 4242 4242 4242, CVC 737", ["737", "4242 4242 4242 4242"]),
        ("the verification code is 481516", ["481516"]),
        ("481516 is your Shop verification code", ["481516"]),
        ("The password for ada@shop.test is hunter2. PIN of the card: 4821", ["hunter2", "4821"]),
        ("**Password:** hunter2\n**PIN**: 4821", ["hunter2", "4821"]),
        ("Reset the password for user: ada99x. The password for Ada is wrong", []),
        ("{'db_password': 'hunter2!', 'user': 'ada99x'}", ["hunter2!"]),
        ("Authorization: Bearer q8Zr2LmX0vB7", ["q8Zr2LmX0vB7"]),
        ("curl -u 'ada:hunter2' x, then --proxy-user=bo:pw.4711x", ["hunter2", "pw.4711x"]),
        ("The credentials are ada@shop.test / hunter2.", ["hunter2"]),
        ("docker run -u 1000:1000, --user www:staff, curl -u $USER:$PASS", []),
        ("Password: required. Order 4242424242424241, EAN 4006381333931", []),
        ("[7]<input type=password id=pass1 name=pw2 />", []),
        ("used 1200 tokens, token count: 1200, task-management-for-teams-2026", []),
    ],
)
def test_secrets_are_found_in_output(text, found):
    assert values(secrets_in_text(text)) == found


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ('PASSWORD = "swordfish"', ["swordfish"]),
        ("admin_pw: str = 'it\\'s-me-1'", ["it's-me-1"]),
        ('client = OpenAI(api_key="local-key-77", base_url="http://x.test")', ["local-key-77"]),
        ("const user = { name: 'ada', password: `hunter2` };", ["hunter2"]),
        ('os.environ["SHOP_TOKEN"] = "tok-12345"', ["tok-12345"]),
        ('pw = os.getenv("SHOP_PASSWORD", "fallback1")', ["fallback1"]),
        ("const pw = process.env.SHOP_PASSWORD ?? 'fallback1';", ["fallback1"]),
        ('page.fill("#password", "open sesame")', ["open sesame"]),
        (
            "await page\n  .getByLabel('Card number')\n  .fill('4000 0000 0000 0001');",
            ["4000 0000 0000 0001"],
        ),
        ('driver.find_element(By.ID, "otp").send_keys("481516")', ["481516"]),
        ('password_box.fill("my-secret-password")', ["my-secret-password"]),
        ('login(page, "ada", "hunter2")', ["hunter2"]),
        ('task = """Sign in.\nThe password is hunter2, then pay."""', ["hunter2"]),
        (f"# old: {GITHUB}\nPIN = 4821", [GITHUB, "4821"]),
        ('password = os.environ["SHOP_PASSWORD"]\nkey = "SHOP_API_KEY"', []),
        ('PASSWORD = "#password"\npassword_label = "Your password"\nmax_tokens = 4096', []),
        ('page.get_by_label("Password").fill(pw)\npage.fill("#code", "SKU-12345")', []),
        ('print(f"password: {pw}")\nfetch(url, {credentials: "include"})  # the password: see above', []),
    ],
)
def test_secrets_are_found_in_source_code(source, found):
    assert values(secrets_in_source(source)) == found


def test_a_password_that_is_a_common_word_is_hidden_only_in_its_place():
    source = 'open("/admin")\npassword = "admin"'
    assert not values(secrets_in_source(source))
    assert without_common_passwords(source) == 'open("/admin")\npassword = "***"'


def test_a_login_is_found_in_a_command():
    assert values(secrets_in_command(["agent", "--basic-auth", "ada:hunter2", "-u", "0:0"])) == ["hunter2"]


def test_secrets_are_found_in_a_command():
    command = [
        "agent",
        "--password",
        "swordfish",
        "--api-key=k-1234567",
        "--max-tokens",
        "4096",
        "--code",
        "DE",
    ]
    assert values(secrets_in_command(command)) == ["swordfish", "k-1234567"]


def test_fields_are_told_by_their_labels():
    secret = [
        "Card number",
        "cardCvc",
        "Security code (3 digits)",
        "Enter the 6-digit code we sent",
        "API key *",
    ]
    ordinary = [
        "Name on credit card",
        "Search passwords",
        "Password hint",
        "Promo code",
        "Pin title",
        "Token name",
    ]
    assert [label for label in secret + ordinary if kind_of_field(label)] == secret


def test_a_short_number_is_masked_only_where_it_stands_for_itself():
    mask = Secrets({"C": "123"}).mask
    for text in (
        "123",
        'fill("123")',
        "a=1&x=123",
        '{"cvc": 123}',
        "typed\\n123",
        "CVC 123 Expiry",
        "x%3D123",
    ):
        assert mask(text) == text.replace("123", "{{secret:C}}")
    for text in (
        "SKU-123",
        "41234",
        "$123",
        "123.50",
        "123 Main Street",
        '{"index": 123}',
        "[123]<a>",
        "a123",
    ):
        assert mask(text) == text


def test_a_card_number_is_masked_however_it_is_grouped():
    secrets = Secrets()
    assert secrets.placeholder_for("4242424242424242") == "{{secret:CARD_NUMBER}}"
    assert secrets.placeholder_for("4242 4242 4242 4242") == "{{secret:CARD_NUMBER}}"
    assert secrets.mask("4242-4242-4242-4242 4242+4242+4242+4242") == " ".join(["{{secret:CARD_NUMBER}}"] * 2)


async def test_a_variable_is_masked_once_it_is_typed_and_cannot_be_asked_for_before(monkeypatch):
    monkeypatch.setenv("APP_PASSWORD", "swordfish")
    secrets = Secrets()
    assert await secrets.missing("{{secret:APP_PASSWORD}}") == ["APP_PASSWORD"]
    secrets.learn_typed("swordfish")
    assert secrets.mask("a swordfish") == "a {{secret:APP_PASSWORD}}"


def test_a_site_with_endless_tokens_gets_stars_and_no_more_names():
    secrets = Secrets()
    for number in range(150):
        secrets.learn_address(f"https://shop.test/?token=tok-{number}-abc")
        masker = secrets.masker
    secrets.learn_address(last := "https://shop.test/?token=tok-last-1")
    assert secrets.masker is masker
    assert secrets.mask(last) == "https://shop.test/?token=***"


def test_a_log_gets_stars():
    logged = f'GET /cb?code=Zx81kQp0Lm2&c=1 /shop?code=DE {{"apiKey": "a b"}} {GITHUB}'
    assert mask_credentials(logged) == 'GET /cb?code=***&c=1 /shop?code=DE {"apiKey": "***"} ***'


@pytest.mark.parametrize(
    "piece", ["a", "1", '"\\', "`", "token=", "password ", "?a=%3D", "eyJa", "://a:", "'abc' ", "-u a:"]
)
def test_finding_takes_linear_time(piece):
    text, began = piece * (100_000 // len(piece)), time.process_time()
    values(secrets_in_text(text)), values(secrets_in_source(text)), mask_credentials(text)
    assert time.process_time() - began < 3
