"""One large file, up and down."""

import hashlib
import os
import subprocess
import zipfile
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from statistics import median
from urllib.parse import urljoin

from ..client import MIB, Client, require
from ..server import Server, scratch
from ..timing import timed
from .report import Figures

ROUNDS = 3
NAME = "lecture.mp4"


def medians(rounds: list[Figures]) -> Figures:
    """Of memory it is the worst round that counts."""
    return {
        key: (max if key.endswith("memory") else median)([it[key] for it in rounds])
        for key in rounds[0]
    }


class LargeFile:
    def __init__(self, directory: Path, mebibytes: int) -> None:
        self.path, self.size, self.sha256 = directory / NAME, mebibytes * MIB, ""
        with self.path.open("wb") as file:
            file.writelines(os.urandom(MIB) for _ in range(mebibytes))

    def renew(self) -> None:
        with self.path.open("r+b") as file:
            file.write(os.urandom(32))
            file.seek(0)
            self.sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        os.sync()

    def rate(self, seconds: float) -> float:
        return self.size / seconds / 1e6

    def ceilings(self) -> Figures:
        """No upload that is hashed and synced can be faster than the lower of these."""
        content = self.path.read_bytes()

        def write(path: Path) -> None:
            with path.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())

        def once() -> Figures:
            os.sync()
            with scratch() as directory:
                disk = timed(write, directory / NAME)[0]
            return {"disk": self.rate(disk), "hash": self.rate(timed(hashlib.sha256, content)[0])}

        return medians([once() for _ in range(ROUNDS)])

    def measure(self, start: Callable[[], AbstractContextManager[Server]]) -> Figures:
        """Each upload gets a new server, so the disk never holds more than one."""
        rounds = []
        for _ in range(ROUNDS):
            with start() as server:
                figures = self.round_trip(server)
            if server.name == "Satchel":
                with start() as server:
                    figures |= self.by_tus(server)
            rounds.append(figures)
        return medians(rounds)

    def round_trip(self, server: Server) -> Figures:
        client = server.client()
        self.renew()
        if server.put_path:
            url = server.put_path + NAME
            seconds = timed(client.call, "PUT", url, self.path)[0]
        else:
            seconds, file = timed(client.upload, NAME, self.path)
            require(file["sha256"] == self.sha256, "The upload has another hash.")
            url = file["downloadUrl"]
        figures = {"large": self.rate(seconds), "large memory": server.peak_mib()}
        if server.name == "Satchel":
            client.wait_until_stored()
        os.sync()

        # Servers differ in what an upload leaves in the page cache, so the first is shown apart.
        figures["first download"] = self.by_curl(client, url)
        digest = hashlib.sha256()
        client.download(url, digest.update)
        require(digest.hexdigest() == self.sha256, "The download has another hash.")
        figures["download"] = self.by_curl(client, url)
        figures["bare download"] = self.download(client, url)
        if server.name == "Satchel":
            figures |= self.as_zip(client, server.directory / "copy.zip")
        return figures

    def by_curl(self, client: Client, url: str) -> float:
        command = ["curl", "-fsS", "--noproxy", "*", "-o", os.devnull, "-w", "%{size_download}"]
        seconds, size = timed(subprocess.check_output, [*command, urljoin(client.url, url)])
        require(int(size) >= self.size, f"curl got {int(size)} bytes.")
        return self.rate(seconds)

    def download(self, client: Client, url: str) -> float:
        """It only empties the socket, a mebibyte at a time, so that the server sets the pace."""
        seconds, size = timed(client.download, url)
        require(size == self.size, f"The download has {size} bytes.")
        return self.rate(seconds)

    def as_zip(self, client: Client, copy: Path) -> Figures:
        url = client.ask("mutation{archiveFiles(selection:{filter:{}}){url error{message}}}")["url"]
        by_curl = self.by_curl(client, url)
        seconds, size = timed(client.download, url)
        client.save(url, copy)
        digest = hashlib.sha256()
        with zipfile.ZipFile(copy) as archive, archive.open(NAME) as member:
            while chunk := member.read(MIB):
                digest.update(chunk)
        whole = size == copy.stat().st_size and digest.hexdigest() == self.sha256
        require(whole, "The ZIP does not hold the file.")
        return {"zip": by_curl, "bare zip": self.rate(seconds)}

    def by_tus(self, server: Server) -> Figures:
        client = server.client()
        self.renew()
        seconds, id = timed(lambda: client.finish_tus(client.begin_tus(NAME, self.size), self.path))
        figures = {"tus": self.rate(seconds), "tus memory": server.peak_mib()}
        file = client.ask("query($id:ID!){file(id:$id){sha256}}", id=id)
        require(file["sha256"] == self.sha256, "The upload has another hash.")
        return figures
