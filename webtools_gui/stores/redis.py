"""`redis://` and `rediss://`: a hash for each run, and a set of the runs."""

import time
from collections.abc import Sequence
from urllib.parse import urlsplit

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from webtools_gui.stores.addresses import require_encoded_password
from webtools_gui.stores.backend import CONNECT_S, HEADER, HOLDER, Entries

_RUNS, _LATEST = "webtools:runs", "webtools:latest"
_WRITE = f"""
if (redis.call('HGET', KEYS[1], '{HOLDER}') or '') ~= ARGV[1] then return 0 end
redis.call('SADD', KEYS[2], ARGV[2])
redis.call('HSET', KEYS[1], unpack(ARGV, 4))
if ARGV[3] ~= '' then redis.call('ZADD', KEYS[3], ARGV[3], ARGV[2]) end
return 1
"""
# A script, because a full server refuses to queue even a deletion in a transaction.
_DROP = """
redis.call('UNLINK', KEYS[1])
redis.call('SREM', KEYS[2], ARGV[1])
redis.call('ZREM', KEYS[3], ARGV[1])
"""


class RedisBackend:
    def __init__(self, url: str) -> None:
        require_encoded_password(url)
        # The client would silently use database 0.
        if not (urlsplit(url).path.strip("/") or "0").isdecimal():
            raise ValueError("the path must be a database's number, as in redis://host/0")
        # One retry, for a connection that died while it was idle.
        retry = Retry(NoBackoff(), 1)
        # The usual pool fails a call when all of its connections are in use; this one lets it wait.
        pool = BlockingConnectionPool.from_url(
            url, socket_connect_timeout=CONNECT_S, socket_timeout=None, retry=retry
        )
        self._client = Redis.from_pool(pool)
        self._write = self._client.register_script(_WRITE)
        self._drop = self._client.register_script(_DROP)

    async def open(self) -> None:
        await self._client.ping()

    async def read(self, run: str, names: Sequence[str]) -> Entries:
        values = await self._client.hmget(_hash(run), list(names))
        return _found(names, values)

    async def existing(self, run: str, names: Sequence[str]) -> set[str]:
        pipeline = self._client.pipeline(transaction=False)
        for name in names:
            pipeline.hexists(_hash(run), name)
        return {name for name, exists in zip(names, await pipeline.execute(), strict=True) if exists}

    async def write(self, run: str, entries: Entries, holder: bytes) -> bool:
        fields: list[str | bytes] = [part for name, data in entries.items() for part in (name.encode(), data)]
        written = repr(time.time()) if HEADER in entries else ""
        return bool(await self._write([_hash(run), _RUNS, _LATEST], [holder, run, written, *fields]))

    async def headers(self) -> Entries:
        return await self._headers_of(
            [run.decode() async for run in self._client.sscan_iter(_RUNS, count=1000)]
        )

    async def latest_headers(self, count: int) -> Entries:
        latest = await self._client.zrevrange(_LATEST, 0, count - 1)
        return await self._headers_of([run.decode() for run in latest if isinstance(run, bytes)])

    async def _headers_of(self, runs: list[str]) -> Entries:
        pipeline = self._client.pipeline(transaction=False)
        for run in runs:
            pipeline.hget(_hash(run), HEADER)
        return _found(runs, await pipeline.execute())

    async def drop(self, run: str) -> bool:
        await self._drop([_hash(run), _RUNS, _LATEST], [run])
        return True

    async def close(self) -> None:
        await self._client.aclose()


def _hash(run: str) -> str:
    return f"webtools:run:{run}"


def _found(names: Sequence[str], values: Sequence[object]) -> Entries:
    return {name: value for name, value in zip(names, values, strict=True) if isinstance(value, bytes)}
