"""A browser that has its own files, and is known by a name."""

import hashlib
import random
import socket
import tempfile

import pytest

import webtools_gui as w
from tests.support.chromium import HEADLESS_SHELL, running_chromium
from tests.support.user import User
from webtools_gui.browser.act import uploads

DATA = random.Random(1).randbytes(5_000_000)
UPLOADING = """<input aria-label=Photo type=file onchange=show(this)>
<button onclick=unseen.click()>Choose</button><input id=unseen type=file hidden onchange=show(this)>
<script>async function show({ files: [file] }) {
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', await file.arrayBuffer()));
  say(`${file.name} ${file.type} ${[...digest].map((n) => n.toString(16).padStart(2, 0)).join('')}`);
}</script>"""


@pytest.fixture(scope="module")
def far_url():
    """In its mount namespace the temporary folder is a new, empty one, so neither side sees the other's."""
    covering = 'mount -t tmpfs none /tmp && mkdir -p "$0" && mount -t tmpfs none "$0" && exec "$@"'
    apart = ["unshare", "--map-root-user", "--mount", "sh", "-c", covering, tempfile.gettempdir()]
    with running_chromium(HEADLESS_SHELL, apart) as url:
        yield url


@pytest.fixture
async def far_user(far_url, site, tmp_path, shared_driver):
    options = w.BrowserSessionOptions(download_folder=tmp_path / "got")
    async with (
        w.BrowserSessionFactory(options, cdp_url=far_url).create() as browser,
        w.BrowserSession(browser, options) as session,
    ):
        yield User(session, site)


@pytest.mark.parametrize("way", ["Photo", "Choose"])
async def test_an_upload_arrives_whole(far_user, tmp_path, way):
    (path := tmp_path / "björk.png").write_bytes(DATA)
    await far_user.open(UPLOADING)
    await far_user.do("Upload", way, str(path))
    await far_user.do("Expect", value=f"björk.png image/png {hashlib.sha256(DATA).hexdigest()}")


async def test_an_upload_past_the_limit_is_refused(far_user, tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "_MOST_SENT_MB", 1)
    (path := tmp_path / "film.mp4").write_bytes(DATA)
    await far_user.open(UPLOADING)
    assert "must be under 1 MB" in await far_user.failure("Upload", "Photo", str(path))


async def test_a_browser_that_can_read_the_file_is_given_its_path(user, tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "_MOST_SENT_MB", 1)
    (path := tmp_path / "film.mp4").write_bytes(DATA)
    await user.open("<input aria-label=Film type=file onchange='say([event.isTrusted, files[0].size])'>")
    assert "true,5000000" in (await user.do("Upload", "Film", str(path))).content


async def test_a_download_comes_to_this_machine(far_user, site, tmp_path):
    site.route("/report", lambda _: (200, {"Content-Disposition": "attachment; filename=report.bin"}, DATA))
    await far_user.open(
        "<form method=post action=/report><button>Post</button></form><a id=made download=made.txt>Made</a>"
        "<script>made.href = URL.createObjectURL(new Blob(['birch']))</script>"
    )
    for way in ("Post", "Made"):
        page = await far_user.do("Click", way)
        while page.is_busy or not any("Download" in notice for notice in page.notices):
            page = await far_user.session.observe()
        assert "saved as" in page.notices[0] and len(page.tabs) == 1
    assert {path.name: path.read_bytes() for path in (tmp_path / "got").iterdir()} == {
        "report.bin": DATA,
        "made.txt": b"birch",
    }
    assert len(site.received("/report")) == 1


async def test_a_browser_is_reached_by_its_machines_name(cdp_url, site, monkeypatch):
    resolve = socket.getaddrinfo

    def knowing_the_name(host, *rest, **more):
        return resolve("127.0.0.1" if host == "browser.test" else host, *rest, **more)

    monkeypatch.setattr(socket, "getaddrinfo", knowing_the_name)
    factory = w.BrowserSessionFactory(cdp_url=cdp_url.replace("127.0.0.1", "browser.test"))
    async with factory.create() as browser, w.BrowserSession(browser) as session:
        assert (await session.start(site.page("Birch"))).content == "Birch"
