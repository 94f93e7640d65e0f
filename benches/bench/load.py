"""Many connections at once, through wrk."""

import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .client import JSON, MULTIPART, Client, multipart_ends, require

# The script puts a number that never repeats in its place.
STAMP = "@" * 24


@dataclass
class Load:
    client: Client
    connections: int
    requests: list[bytes]
    # What a good answer holds, and how often.
    wanted: str
    times: int
    answered: int = 0

    def run(self, seconds: int) -> float:
        """Gives the answers a second."""
        with tempfile.NamedTemporaryFile() as file:
            file.writelines(b"%d\n%b" % (len(request), request) for request in self.requests)
            file.flush()
            command = ["wrk", "-t1", f"-c{self.connections}", f"-d{seconds}", "--timeout=60"]
            command += ["-s", str(Path(__file__).with_suffix(".lua")), self.client.url, "--"]
            command += [file.name, STAMP, os.urandom(6).hex(), self.wanted, str(self.times)]
            output = subprocess.check_output(command, text=True, errors="replace")
        good, failed, microseconds = map(int, output.split("TALLY")[1].split()[:3])
        require(good > 0 and failed == 0, f"{failed} requests failed:\n{output}")
        self.answered += good
        return good / microseconds * 1e6

    def warm_rate(self, seconds: int) -> float:
        """Leaves a compiler or a cache time to warm up first."""
        self.run(max(1, seconds // 5))
        return self.run(seconds)


def on_the_wire(client: Client, line: str, headers: dict[str, str], body: bytes) -> bytes:
    fields = {"Host": f"127.0.0.1:{client.port}", "Content-Length": str(len(body))}
    head = "".join(f"{k}: {v}\r\n" for k, v in (fields | client.headers | headers).items())
    return f"{line} HTTP/1.1\r\n{head}\r\n".encode() + body


def pages(client: Client, bodies: list[bytes], rows: int) -> Load:
    requests = [on_the_wire(client, "POST /graphql", JSON, body) for body in bodies]
    return Load(client, 32, requests, '"sha256":"', rows)


def uploads(client: Client, connections: int, size: int, put_path: str | None = None) -> Load:
    """Each has a name and a content of its own, so that nothing can be deduplicated."""
    content = STAMP.encode() + os.urandom(size - len(STAMP))
    if put_path:
        request = on_the_wire(client, f"PUT {put_path}{STAMP}.bin", {}, content)
        return Load(client, connections, [request], "<Error>", 0)
    head, tail = multipart_ends(f"{STAMP}.bin", "id sha256 size")
    request = on_the_wire(client, "POST /graphql", MULTIPART, head + content + tail)
    return Load(client, connections, [request], f'"size":{size}', 1)
