"""A server's process, in a directory of its own."""

import json
import os
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from .client import Client, require


@contextmanager
def scratch() -> Iterator[Path]:
    """Beside the cache, since /tmp is often in memory, where a sync costs nothing."""
    parent = os.environ.get("TMPDIR") or os.environ["BENCH_CACHE"]
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=parent) as directory:
        yield Path(directory)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@dataclass
class Server:
    name: str
    directory: Path
    port: int = field(default_factory=free_port)
    command: list[str] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)
    # Without it, an open port means ready.
    ready_path: str | None = None
    # Where it takes files by PUT. Without it, it takes them by GraphQL.
    put_path: str | None = None
    process: subprocess.Popen[bytes] = field(init=False)

    def client(self) -> Client:
        return Client(self.port, self.headers)

    def environment(self) -> dict[str, str]:
        """Without the caller's own settings, so that the defaults are what is measured."""
        ours = ("SATCHEL_", "MINIO_", "APOLLO_", "PRTY_")
        return {k: v for k, v in os.environ.items() if not k.startswith(ours)} | self.settings

    def is_ready(self) -> bool:
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            path = self.ready_path
            return not path or Client(self.port, {}).open("GET", path).status == 200
        return False

    def start(self) -> None:
        with (self.directory / "log").open("ab") as log:
            self.process = subprocess.Popen(
                self.command, cwd=self.directory, env=self.environment(), stdout=log, stderr=log
            )
        deadline = time.monotonic() + 300
        while not self.is_ready():
            alive = self.process.poll() is None and time.monotonic() < deadline
            require(alive, f"{self.name} did not start.")
            time.sleep(0.005)

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            self.start()
            # So that it does not pay for what the last server left unwritten.
            os.sync()
            yield
        except Exception as error:
            log = (self.directory / "log").read_bytes()[-2000:].decode(errors="replace")
            error.add_note(f"The end of {self.name}'s log:\n{log}")
            raise
        finally:
            if hasattr(self, "process"):
                self.process.kill()
                self.process.wait()

    def forget_peak(self) -> None:
        Path(f"/proc/{self.process.pid}/clear_refs").write_text("5")

    def peak_mib(self) -> float:
        """Of resident memory, mapped files included."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


def satchel(binary: Path, directory: Path, settings: dict[str, str]) -> Server:
    server = Server("Satchel", directory, command=[str(binary)], ready_path="/readyz")
    server.settings = settings | {"SATCHEL_LISTEN": f"127.0.0.1:{server.port}"}
    server.headers = new_organization(server, "bench")
    return server


def new_organization(server: Server, name: str) -> dict[str, str]:
    """Gives the header with its admin key."""
    command = [*server.command, "org", "create", name, "--json"]
    done = subprocess.run(
        command, cwd=server.directory, env=server.environment(), capture_output=True, text=True
    )
    require(done.returncode == 0, done.stderr)
    return {"Authorization": f"Bearer {json.loads(done.stdout)['apiKey']}"}


def make_bucket(url: str, user: str, policy: str | None = None) -> None:
    """curl can sign for S3, which saves a client library."""
    put = ["curl", "-fsS", "--noproxy", "*", "-X", "PUT", "--user", user]
    put += ["--aws-sigv4", "aws:amz:us-east-1:s3", "-H", "X-Amz-Content-Sha256: UNSIGNED-PAYLOAD"]
    subprocess.run([*put, url], check=True)
    if policy:
        subprocess.run([*put, "--data-binary", policy, f"{url}?policy="], check=True)
