"""HTTP routes, with the uploads and subscriptions that are more than a JSON request."""

import base64
import os
import re
import struct
from collections.abc import Callable
from functools import partial
from urllib.parse import quote

from ..client import JSON, MIB, MULTIPART, TUS, decode, encode, multipart_ends, require
from .drive import batch_upload
from .fixtures import FEW, Fixtures
from .sheet import Cost, Sheet, Work

METRICS_TOKEN = "bench"
Prepare = Callable[[Fixtures], Work]


def plain(method: str, url: str | Callable[[Fixtures], str], **headers: str) -> Prepare:
    def prepare(fixtures: Fixtures) -> Work:
        target = url if isinstance(url, str) else url(fixtures)
        return partial(fixtures.client.call, method, target, headers=headers)

    return prepare


def expecting(status: int, url: str, **headers: str) -> Prepare:
    def work(fixtures: Fixtures) -> None:
        got = fixtures.client.another().open("GET", url, headers=headers).status
        require(got == status, f"GET {url} gave {got}.")

    return lambda fixtures: partial(work, fixtures)


def upload(make_body: Callable[[], bytes]) -> Prepare:
    def prepare(fixtures: Fixtures) -> Work:
        send = partial(fixtures.client.call, "POST", "/graphql", make_body(), headers=MULTIPART)
        return lambda: decode(send()[1])

    return prepare


def one_file(size: int) -> bytes:
    return os.urandom(size).join(multipart_ends("notes.txt", "id"))


def stored_file(fixtures: Fixtures) -> str:
    file = fixtures.client.upload("clip.mp4", os.urandom(MIB))
    fixtures.client.wait_until_stored()
    return str(file["downloadUrl"])


def new_thumbnail(fixtures: Fixtures) -> str:
    width, height = 1024, 768
    pixels = os.urandom(width * height * 3)
    header = struct.pack("<2sI4xI3I2H24x", b"BM", 54 + len(pixels), 54, 40, width, height, 1, 24)
    id = fixtures.client.upload("photo.bmp", header + pixels)["id"]
    return str(fixtures.client.ask(f'{{file(id:"{id}"){{thumbnailUrl}}}}')["thumbnailUrl"])


def made_thumbnail(fixtures: Fixtures) -> str:
    fixtures.client.download(url := new_thumbnail(fixtures))
    return url


def asset(fixtures: Fixtures) -> str:
    page = fixtures.client.call("GET", "/")[1].decode()
    return "/" + str(re.findall(r"assets/[^\"]+\.js", page)[0])


def link_from(call: str) -> Prepare:
    return lambda it: partial(it.client.download, it.change(call, "url")["url"])


def begin_tus(fixtures: Fixtures) -> str:
    return fixtures.client.begin_tus("notes.txt", 4096)


def first_event(call: Callable[[Fixtures], str]) -> Prepare:
    def listen(fixtures: Fixtures, body: bytes) -> None:
        headers = JSON | {"Accept": 'multipart/mixed; subscriptionSpec="1.0"'}
        with fixtures.client.another().open("POST", "/graphql", body, headers=headers) as stream:
            line = next((it for it in stream if b'"payload"' in it), b"")
        require(b'"data":{' in line and b'"errors"' not in line, f"A subscriber got {line!r}")

    return lambda it: partial(listen, it, encode(f"subscription{{{it.fill_in(call(it))}}}"))


def missed_event(fixtures: Fixtures) -> str:
    cursor = fixtures.client.ask("{files(first:1){eventCursor}}")["eventCursor"]
    fixtures.new_file()
    return f'fileEvents(after:"{cursor}"){{kind file{{name}}}}'


def finished_upload(fixtures: Fixtures) -> str:
    key = fixtures.unique()
    headers = MULTIPART | {"Idempotency-Key": key}
    decode(fixtures.client.call("POST", "/graphql", one_file(4096), headers=headers)[1])
    return f'uploadProgress(key:"{key}"){{phase}}'


UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": base64.b64encode(os.urandom(16)).decode(),
    "Sec-WebSocket-Protocol": "graphql-transport-ws",
}
FIELDS: dict[str, Prepare] = {
    "uploadFile, 4 KiB": upload(lambda: one_file(4096)),
    "uploadFile, 1 MiB": upload(lambda: one_file(MIB)),
    f"uploadFiles, {FEW} of 4 KiB": upload(
        lambda: batch_upload([os.urandom(4096) for _ in range(FEW)])
    ),
    "uploadStatus, first event": first_event(lambda _: "uploadStatus(fileId:$file){status}"),
    "uploadProgress, first event": first_event(finished_upload),
    "fileEvents, first event": first_event(missed_event),
}
ROUTES: dict[str, Prepare] = {
    **{f"GET {it}": plain("GET", it) for it in ("/", "/playground", "/healthz", "/readyz")},
    "GET /playground/": expecting(307, "/playground/"),
    "GET /assets": plain("GET", asset),
    "GET /metrics": plain("GET", "/metrics", Authorization=f"Bearer {METRICS_TOKEN}"),
    "GET /graphql": plain("GET", "/graphql?query=" + quote("{viewer{id}}")),
    "GET /graphql, opening a socket": expecting(101, "/graphql", **UPGRADE),
    "GET /download, 1 MiB": plain("GET", stored_file),
    "GET /download, a range": plain("GET", stored_file, Range="bytes=500000-599999"),
    "HEAD /download": plain("HEAD", stored_file),
    "GET /download, a new thumbnail": plain("GET", new_thumbnail),
    "GET /download, a thumbnail again": plain("GET", made_thumbnail),
    f"GET /download, an export of {FEW}": link_from("exportFiles(selection:{ids:$new_files})"),
    "GET /download, a ZIP of $leaf": link_from("archiveFiles(selection:{folderIds:[$leaf]})"),
    "OPTIONS /tus": plain("OPTIONS", "/tus"),
    "POST /tus": lambda it: partial(begin_tus, it),
    "HEAD /tus": plain("HEAD", begin_tus, **TUS),
    "PATCH /tus, 4 KiB": lambda it: partial(it.client.finish_tus, begin_tus(it), os.urandom(4096)),
    "DELETE /tus": plain("DELETE", begin_tus, **TUS),
    # Only another node can sign a token for it.
    "GET /node, refused": expecting(403, "/node/none/0/1"),
}
OVER_THE_DRIVE: dict[str, Prepare] = {
    "GET /download, an export of all": link_from("exportFiles(selection:{filter:{}})"),
    "GET /download, a ZIP of $branch": link_from("archiveFiles(selection:{folderIds:[$branch]})"),
    "archiveFiles of $tree": lambda it: partial(
        it.change, "archiveFiles(selection:{folderIds:[$tree]})"
    ),
}
CALLS = list(FIELDS)


def measure(sheet: Sheet, fixtures: Fixtures) -> None:
    for table, cost in ((FIELDS | ROUTES, Cost.FLAT), (OVER_THE_DRIVE, Cost.LINEAR)):
        for label, prepare in table.items():
            sheet.time(label, cost, partial(prepare, fixtures))
