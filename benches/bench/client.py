"""One HTTP connection, on which every answer is checked."""

import base64
import json
import time
from collections.abc import Callable
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

MIB = 1 << 20
BOUNDARY = "satchel-bench-7d1f09c4e2b8"
JSON = {"Content-Type": "application/json"}
MULTIPART = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}
TUS = {"Tus-Resumable": "1.0.0"}
TUS_BYTES = TUS | {"Upload-Offset": "0", "Content-Type": "application/offset+octet-stream"}
UPLOADED = "id name size sha256 downloadUrl"
ROW = "id name extension size sha256 status updatedAt"

Body = bytes | Path


class Failure(Exception):
    """A wrong answer. No figure of such a run can be trusted."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Failure(complaint)


def encode(query: str, **variables: object) -> bytes:
    operation = {"query": query, "variables": variables}
    return json.dumps(operation, ensure_ascii=False, separators=(",", ":")).encode()


def decode(answer: bytes) -> Any:
    """Gives the value of the first field."""
    for mark in (b'"errors":', b'"error":{'):
        if (at := answer.find(mark)) >= 0:
            raise Failure(answer[at : at + 500].decode(errors="replace"))
    return next(iter(json.loads(answer)["data"].values()))


def form_part(field: str, name: str = "") -> bytes:
    disposition = f'form-data; name="{field}"' + (f'; filename="{name}"' if name else "")
    return f"--{BOUNDARY}\r\nContent-Disposition: {disposition}\r\n\r\n".encode()


def form(operation: bytes, variables: list[str], files: list[tuple[str, bytes]]) -> bytes:
    places = json.dumps({index: [f"variables.{it}"] for index, it in enumerate(variables)})
    parts = [form_part("operations") + operation, form_part("map") + places.encode()]
    parts += [form_part(str(at), name) + content for at, (name, content) in enumerate(files)]
    return b"\r\n".join([*parts, f"--{BOUNDARY}--\r\n".encode()])


def multipart_ends(name: str, fields: str) -> tuple[bytes, bytes]:
    """What goes before and after the content in a request for `uploadFile`."""
    query = f"mutation($f:Upload!){{uploadFile(file:$f){{file{{{fields}}} error{{code}}}}}}"
    head, tail = form(encode(query, f=None), ["f"], [(name, b"\0")]).split(b"\0")
    return head, tail


class Client:
    def __init__(self, port: int, headers: dict[str, str]) -> None:
        self.port, self.headers = port, headers
        self.url = f"http://127.0.0.1:{port}"
        self.connection = HTTPConnection("127.0.0.1", port, timeout=3600)
        self.last_used = 0.0

    def another(self) -> "Client":
        return Client(self.port, self.headers)

    def open(
        self, method: str, url: str, *body: Body, headers: dict[str, str] | None = None
    ) -> HTTPResponse:
        # Servers close idle connections, and Node does so within seconds.
        if time.monotonic() - self.last_used > 2:
            self.connection.close()
        self.last_used = time.monotonic()
        length = sum(len(it) if isinstance(it, bytes) else it.stat().st_size for it in body)
        fields = self.headers | (headers or {}) | ({"Content-Length": str(length)} if body else {})
        target = urlsplit(url)._replace(scheme="", netloc="").geturl()
        self.connection.request(method, target, headers=fields)
        for piece in body:
            if isinstance(piece, bytes):
                self.connection.send(piece)
            else:
                # Without a copy, to leave the processor to the server.
                with piece.open("rb") as file:
                    self.connection.sock.sendfile(file)
        return self.connection.getresponse()

    def call(
        self, method: str, url: str, *body: Body, headers: dict[str, str] | None = None
    ) -> tuple[HTTPResponse, bytes]:
        response = self.open(method, url, *body, headers=headers)
        answer = response.read()
        require(response.status < 400, f"{method} {url}: {response.status} {answer[:500]!r}")
        return response, answer

    def post(self, body: bytes) -> bytes:
        return self.call("POST", "/graphql", body, headers=JSON)[1]

    def ask(self, query: str, **variables: object) -> Any:
        return decode(self.post(encode(query, **variables)))

    def upload(self, name: str, content: Body) -> Any:
        head, tail = multipart_ends(name, UPLOADED)
        answer = self.call("POST", "/graphql", head, content, tail, headers=MULTIPART)[1]
        return decode(answer)["file"]

    def begin_tus(self, name: str, size: int) -> str:
        metadata = f"filename {base64.b64encode(name.encode()).decode()}"
        headers = TUS | {"Upload-Length": str(size), "Upload-Metadata": metadata}
        location = self.call("POST", "/tus", b"", headers=headers)[0].headers["Location"]
        return "/tus/" + location.rsplit("/")[-1]

    def finish_tus(self, url: str, content: Body) -> str:
        return self.call("PATCH", url, content, headers=TUS_BYTES)[0].headers["Satchel-File-Id"]

    def download(self, url: str, take: Callable[[memoryview], object] = len) -> int:
        """Gives the number of bytes."""
        response = self.open("GET", url)
        require(response.status == 200, f"GET {url}: {response.status}")
        buffer, total = memoryview(bytearray(MIB)), 0
        while count := response.readinto(buffer):
            take(buffer[:count])
            total += count
        require(not response.length, f"GET {url} was cut short")
        return total

    def save(self, url: str, path: Path) -> None:
        with path.open("wb") as file:
            self.download(url, file.write)

    def count(self, conditions: str = "") -> int:
        page = self.ask(f"{{files(first:1,filter:{{{conditions}}}){{totalCount}}}}")
        return int(page["totalCount"])

    def wait_until_stored(self) -> None:
        deadline = time.monotonic() + 900
        while self.count("status:[QUEUED,STORING]"):
            require(time.monotonic() < deadline, "Files are not being stored.")
            time.sleep(0.05)
