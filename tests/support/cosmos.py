"""A stand-in for Cosmos DB's REST API, written from its documentation.

It checks signatures, and has partitions, ETags, atomic batches, paged queries, 429 and the limits on size.
It answers 400 to a query outside the small part of the language that it knows.
"""

import base64
import contextlib
import hmac
import json
import re
import socket
import threading
import time
import uuid
from collections import ChainMap, defaultdict
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote

from tests.support.serving import Server

KEY = base64.b64encode(b"\xff\xef\xbe a key with a slash and a plus").decode()
MAX_REQUEST_BYTES = 2 * 1024 * 1024
MAX_PAGE_BYTES = 4 * 1024 * 1024
MAX_BATCH_OPERATIONS = 100
WHOLE_RANGE = {"id": "0", "minInclusive": "", "maxExclusive": "FF", "parents": []}
QUERY = re.compile(
    r"SELECT (?:TOP (?P<top>\d+) )?(?P<fields>c\.\w+(?:, c\.\w+)*) FROM c"
    r"(?: WHERE (?:c\.id = (?P<id>@\w+)|ARRAY_CONTAINS\((?P<ids>@\w+), c\.id\)))?"
    r"(?P<latest> ORDER BY c\._ts DESC)?"
)


class RefusalError(Exception):
    def __init__(self, status, message="", headers=None):
        self.status, self.message, self.headers = status, message, headers or {}


class CosmosStandIn:
    """Set `throttled` to answer that many requests for items with 429, and `is_full` to refuse writes."""

    def __init__(self):
        self.port = 0
        self.throttled = 0
        self.is_full = False
        self.page_size = 25
        self.resources = {}
        self.partitions = defaultdict(lambda: defaultdict(dict))
        self.connections = set()
        self._lock = threading.Lock()

    def url(self, name):
        return f"cosmos://:{KEY}@127.0.0.1:{self.port}/tests/{name}?tls=false"

    def start(self):
        self._server = Server(_Handler, self.port)
        self._server.cosmos = self
        self.port = self._server.server_port
        self._server.start()

    def stop(self):
        self._server.stop()
        for connection in list(self.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def answer(self, method, path, headers, data):
        """Return a status, headers and a body, or raise a refusal."""
        parts = [unquote(part) for part in path.split("/") if part]
        _check_signature(method, parts, headers)
        if len(data) > MAX_REQUEST_BYTES:
            raise RefusalError(413, "Request size is too large")
        body = json.loads(data) if data else None
        with self._lock:
            match method, parts:
                case "GET", []:
                    return 200, {}, self._account()
                case "POST", ["dbs"] | ["dbs", _, "colls"]:
                    return 201, {}, self._create("/".join([*parts, body["id"]]), body)
                case "GET", ["dbs", _] | ["dbs", _, "colls", _]:
                    return 200, {}, self._resource("/".join(parts))
                case "GET", ["dbs", _, "colls", _, "pkranges"]:
                    if headers["If-None-Match"]:
                        return 304, {"etag": "1"}, None
                    return 200, {"etag": "1"}, {"PartitionKeyRanges": [WHOLE_RANGE], "_count": 1}
                case _, ["dbs", _, "colls", _, "docs", *name]:
                    return self._items(method, "/".join(parts[:4]), name, headers, body)
        raise RefusalError(400, f"The stand-in does not know {method} {path}")

    def _account(self):
        here = [{"name": "Here", "databaseAccountEndpoint": f"http://127.0.0.1:{self.port}/"}]
        policy = {"defaultConsistencyLevel": "Session"}
        return {"writableLocations": here, "readableLocations": here, "userConsistencyPolicy": policy}

    def _create(self, link, body):
        if link in self.resources:
            raise RefusalError(409, "The id is taken")
        rid = base64.b64encode(len(self.resources).to_bytes(4, "big") + b"\x80\0\0\0", b"+-").decode()
        self.resources[link] = {**body, "_rid": rid, "_self": f"{link}/"}
        return self.resources[link]

    def _resource(self, link):
        if link not in self.resources:
            raise RefusalError(404, "Resource Not Found")
        return self.resources[link]

    def _items(self, method, link, name, headers, body):
        key_field = self._resource(link)["partitionKey"]["paths"][0][1:]
        if self.throttled:
            self.throttled -= 1
            raise RefusalError(429, "Request rate is large", {"x-ms-retry-after-ms": 5})
        partitions = self.partitions[link]
        (key,) = json.loads(headers["x-ms-documentdb-partitionkey"] or "[null]")
        if headers["x-ms-documentdb-isquery"]:
            if key is None and not headers["x-ms-documentdb-query-enablecrosspartition"]:
                raise RefusalError(400, "Cross partition query is required but disabled")
            return self._query(partitions.values() if key is None else [partitions[key]], headers, body)
        if headers["x-ms-cosmos-is-batch-request"]:
            if any(each.get("resourceBody", {key_field: key}).get(key_field) != key for each in body):
                raise RefusalError(400, "The item's partition key is not the request's")
            return self._batch(partitions[key], body)
        if method != "GET" or not name:
            raise RefusalError(400, "The stand-in writes only in batches")
        if item := partitions[key].get(name[0]):
            return 200, {"etag": item["_etag"]}, item
        raise RefusalError(404, "Entity with the specified id does not exist in the system")

    def _query(self, partitions, headers, body):
        if not (query := QUERY.fullmatch(body["query"])):
            raise RefusalError(400, f"The stand-in does not know {body['query']}")
        values = {parameter["name"]: parameter["value"] for parameter in body.get("parameters") or []}
        ids = [values[query["id"]]] if query["id"] else values.get(query["ids"])
        items = [each[name] for each in partitions for name in (each if ids is None else ids) if name in each]
        if query["latest"]:
            items = sorted(items, key=lambda item: -item["_ts"])
        items = items[: int(query["top"] or len(items))]
        start = int(headers["x-ms-continuation"] or 0)
        page, size = [], 0
        for item in items[start : start + self.page_size]:
            row = {field: item[field] for field in re.findall(r"c\.(\w+)", query["fields"])}
            if (size := size + len(json.dumps(row))) > MAX_PAGE_BYTES:
                break
            page.append(row)
        end = start + len(page)
        return (
            200,
            {"x-ms-continuation": end} if end < len(items) else {},
            {"Documents": page, "_count": len(page)},
        )

    def _batch(self, partition, operations):
        if not 0 < len(operations) <= MAX_BATCH_OPERATIONS:
            raise RefusalError(400, "A batch has from 1 to 100 operations")
        if self.is_full and any("resourceBody" in operation for operation in operations):
            raise RefusalError(403, "Partition key reached maximum size of 20 GB", {"x-ms-substatus": 1014})
        draft = ChainMap({}, partition)
        statuses = []
        for operation in operations:
            statuses.append(_apply(operation, draft))
            if statuses[-1] >= 400:
                failed = [424] * len(operations)
                failed[len(statuses) - 1] = statuses[-1]
                return 207, {}, [{"statusCode": status} for status in failed]
        for name, item in draft.maps[0].items():
            if item:
                partition[name] = item
            else:
                partition.pop(name, None)
        return 200, {}, [{"statusCode": status} for status in statuses]


def _apply(operation, items):
    kind, body = operation["operationType"], operation.get("resourceBody")
    name = operation.get("id") or body["id"]
    old = items.get(name)
    if re.search(r"[/\\?#]", name) or len(name.encode()) > 1023:
        return 400
    if old and kind == "Create":
        return 409
    if not old and kind in ("Replace", "Delete"):
        return 404
    if old and operation.get("ifMatch", old["_etag"]) != old["_etag"]:
        return 412
    items[name] = body and {**body, "_etag": f'"{uuid.uuid4()}"', "_ts": time.time()}
    return 204 if kind == "Delete" else 200 if old else 201


def _check_signature(method, parts, headers):
    is_feed = len(parts) % 2
    kind = parts[-1 if is_feed else -2] if parts else ""
    link = "/".join(parts[:-1] if is_feed else parts)
    signed = f"{method.lower()}\n{kind}\n{link}\n{headers['x-ms-date'].lower()}\n\n"
    signature = base64.b64encode(hmac.digest(base64.b64decode(KEY), signed.encode(), "sha256")).decode()
    if unquote(headers["authorization"]) != f"type=master&ver=1.0&sig={signature}":
        raise RefusalError(401, "The input authorization token can't serve the request")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.cosmos.connections.add(self.connection)
        with contextlib.suppress(ConnectionError):
            super().handle()
        self.server.cosmos.connections.discard(self.connection)

    def do_GET(self):
        length = int(self.headers.get("Content-Length", 0))
        if len(data := self.rfile.read(length)) < length:
            return
        try:
            status, headers, body = self.server.cosmos.answer(self.command, self.path, self.headers, data)
        except RefusalError as refusal:
            status, headers = refusal.status, refusal.headers
            body = {"code": HTTPStatus(status).phrase.replace(" ", ""), "message": refusal.message}
        reply = b"" if body is None else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(reply),
            **headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(reply)

    do_POST = do_PUT = do_DELETE = do_GET

    def log_message(self, *_):
        pass
