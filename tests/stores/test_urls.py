import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import webtools_gui as w
from tests.support import cosmos
from webtools_gui.redaction.credentials import mask_url, masker_for_url
from webtools_gui.stores.registry import absolute_url, default_store_url


@pytest.mark.parametrize(
    ("url", "made"),
    [
        ("sqlite:///agent.db", "work/agent.db"),
        (" SQLite:///a/b/agent.db\n", "work/a/b/agent.db"),
        ("sqlite:///{root}/my runs/a#1.db", "my runs/a#1.db"),
        ("sqlite:///~/agent.db", "home/agent.db"),
        ("file://{root}/my%20runs", "my runs"),
        ("file://localhost{root}/runs", "runs"),
        ("file:runs", "work/runs"),
    ],
)
async def test_where_a_url_points(url, made, tmp_path, opened, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    await opened(url.format(root=tmp_path))
    assert (tmp_path / made).exists()


async def test_the_default_store_is_in_the_data_folder_unless_one_is_named(tmp_path, opened, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "100%20 é"))
    await opened(default_store_url())
    assert (tmp_path / "100%20 é" / "webtools" / "runs.db").exists()
    monkeypatch.setenv("WEBTOOLS_STORE", "memory:")
    assert default_store_url() == "memory:"


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("", "Use memory:"),
        ("runs.db", "sqlite:///file.db"),
        ("postgres://me:hunter2@127.0.0.1/runs", "not a store's URL"),
        ("sqlite://runs.db", "sqlite:///relative.db"),
        ("sqlite:///", "no path"),
        ("file:", "no path"),
        ("redis://:hunter2@{address}/runs", "database's number"),
        ("redis://:hunter2/x@{address}", "percent-encode"),
        ("mongodb://me:x@hunter2@{address}", "percent-encode"),
        ("cosmos://{address}", "WEBTOOLS_COSMOS_KEY"),
        ("cosmos://:hunter2@{address}", "key is not whole"),
        ("cosmos://:hunter2@{address}/a/b/c", "HOST/DATABASE/CONTAINER"),
    ],
)
async def test_a_wrong_url_gets_advice(url, advice, opened, site, monkeypatch):
    monkeypatch.delenv("WEBTOOLS_COSMOS_KEY", raising=False)
    with pytest.raises(w.StoreError, match=advice) as caught:
        await opened(url.format(address=site.url.removeprefix("http://")))
    assert "hunter2" not in str(caught.value)


async def test_the_cosmos_key_may_come_from_the_environment(store_servers, opened, monkeypatch):
    monkeypatch.setenv("WEBTOOLS_COSMOS_KEY", cosmos.KEY)
    store = await opened(store_servers.new_url("cosmos").replace(f":{cosmos.KEY}@", ""))
    assert await store.list_runs() == []


@pytest.mark.parametrize(
    ("extra", "package"), [("redis", "redis.asyncio"), ("mongodb", "pymongo"), ("cosmos", "aiohttp")]
)
async def test_a_missing_extra_names_its_command(extra, package, opened, store_servers, monkeypatch):
    monkeypatch.delitem(sys.modules, f"webtools_gui.stores.{extra}", raising=False)
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(w.StoreError, match=rf"webtools-gui\[{extra}\].* pip install "):
        await opened(store_servers.new_url(extra))


@given(st.lists(st.sampled_from(["§", "@", ":", "/", "?", "#", "%", "&key=", "\n"]), min_size=1).map("".join))
def test_no_password_is_shown(password):
    for url in (f"redis://:{password}@host/0", f"mongodb+srv://me:{password}@host"):
        assert "§" not in mask_url(url)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("redis://me:p%40ss@host:6379/0", "redis://me:***@host:6379/0"),
        ("redis://host/0?password=p%40ss&protocol=2", "redis://host/0?password=***&protocol=2"),
        ("cosmos://a/b+c==@host/db", "cosmos://***@host/db"),
        ("sqlite:////home/me@work/runs.db", "sqlite:////home/me@work/runs.db"),
    ],
)
def test_the_rest_of_a_url_is_shown(url, expected):
    assert mask_url(url) == expected


def test_a_password_is_masked_in_a_clients_message():
    assert masker_for_url("redis://:p%40ss@host").mask("'p@ss' or p%40ss") == "'***' or ***"


@pytest.mark.parametrize("url", ["sqlite:///a b.db", "file:runs", "SQLite:///a.db"])
def test_a_relative_url_is_made_absolute(url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    absolute = absolute_url(url)
    assert str(tmp_path) in absolute and absolute_url(absolute) == absolute
    assert absolute_url("redis://localhost") == "redis://localhost"
