import os
import re
import subprocess

from tests.support.downloads import downloads  # noqa: F401
from webtools_gui.installation import command_line


def doctor(*arguments, status, **variables):
    """Each subject's verdict and words."""
    command = [command_line(), "doctor", *arguments]
    ran = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    assert (ran.returncode, "Traceback" in ran.stderr) == (status, False), ran.stdout + ran.stderr
    lines = re.findall(r"^(ok|note|FAILED) +(\S+(?: \S+)?)  +(.+(?:\n .+)?)", ran.stdout, re.M)
    return {subject: f"{verdict}: {words}" for verdict, subject, words in lines}


def test_with_no_browser_it_names_the_command_that_fetches_one(downloads):  # noqa: F811
    assert f"{command_line()} doctor --fetch-browser" in doctor(status=1)["Browser"]
    assert downloads.requests == []

    found = doctor(
        "--fetch-browser", status=0, OPENAI_API_KEY="made-up-key", GOOGLE_API_KEY="", GEMINI_API_KEY=""
    )
    assert all(found[name].startswith("ok") for name in ("Browser", "Qt", "Data folder", "Store", "OpenAI"))
    assert "set GOOGLE_API_KEY" in found["Google"]
    assert "made-up-key" not in str(found)


def test_each_failure_is_named_with_its_remedy(tmp_path):
    (in_the_way := tmp_path / "file").touch()
    (tmp_path / "libxcb-cursor.so.0").write_text("not a library")
    found = doctor(
        status=1, WEBTOOLS_BROWSER="false", XDG_DATA_HOME=str(in_the_way), LD_LIBRARY_PATH=str(tmp_path)
    )
    assert re.match("FAILED: The browser could not be started.*WEBTOOLS_BROWSER", found["Browser"], re.S)
    assert re.match("FAILED: .*libxcb-cursor.*apt-get install", found["Qt"], re.S)
    assert "cannot be written" in found["Data folder"]
    assert re.match("FAILED: Cannot open the store.*WEBTOOLS_STORE", found["Store"], re.S)
