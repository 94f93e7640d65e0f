"""A seeded drive that can be grown."""

import random
import time
from datetime import UTC, datetime, timedelta
from typing import Any

from ..client import MULTIPART, Client, decode, encode, form, require
from ..names import file_name
from ..server import Server, new_organization
from ..timing import timed

BATCH = 500
FILES_PER_UNIT = 40
# In the organization that is timed. The others only take up room, and need few.
CONTENTS, OTHERS_CONTENTS = 300, 3
TRASHED, REPLACED = 0.02, 0.01
INSTANT = """mutation($f:[InstantUploadInput!]!,$in:ID,$how:IfExists!=KEEP_BOTH){
    instantUpload(files:$f,folderId:$in,ifExists:$how){file{id} error{message}}}"""
TRASH = "mutation($ids:[ID!]!){deleteFiles(ids:$ids){error{message}}}"
UPLOAD = "mutation($f:[Upload!]!){uploadFiles(files:$f){file{sha256 size} error{message}}}"


def batch_upload(contents: list[bytes]) -> bytes:
    files = [(f"scan {at}.pdf", content) for at, content in enumerate(contents)]
    places = [f"f.{at}" for at in range(len(files))]
    return form(encode(UPLOAD, f=[None] * len(files)), places, files)


def default_engine(client: Client) -> Any:
    return client.ask("{server{defaultSearchEngine}}")["defaultSearchEngine"]


def folder_of(position: int) -> str | None:
    """Six tenths go in a deep tree, two in one flat folder, and one each in `old` and on top."""
    unit = position * 6 // 10 // FILES_PER_UNIT
    match position % 10:
        case 0:
            return None
        case 1:
            return f"old/term {unit}"
        case 2 | 3:
            return "large"
        case _:
            return f"tree/grade {unit % 10}/class {unit % 100}/unit {unit}"


class Organization:
    def __init__(self, client: Client, dice: random.Random, contents: int) -> None:
        self.client, self.dice, self.files = client, dice, 0
        # From 16 bytes to 256 KiB, as many of each magnitude.
        sizes = [int(2 ** dice.uniform(4, 18)) for _ in range(contents)]
        body = batch_upload([dice.randbytes(size) for size in sizes])
        answer = client.call("POST", "/graphql", body, headers=MULTIPART)[1]
        self.contents = [result["file"] for result in decode(answer)]
        # A live file of each batch, as its id and its path.
        self.samples: list[tuple[str, str]] = []

    def describe(self, folder: str | None = None) -> dict[str, Any]:
        modified = datetime(2015, 1, 1, tzinfo=UTC) + timedelta(days=self.dice.uniform(0, 3650))
        details = {"name": file_name(self.dice), "folderPath": folder}
        return details | {"modifiedAt": modified.isoformat(), **self.dice.choice(self.contents)}

    def create(self, files: list[dict[str, Any]], **variables: str) -> list[str]:
        return [it["file"]["id"] for it in self.client.ask(INSTANT, f=files, **variables)]

    def add(self, count: int) -> float:
        """Gives the seconds that the server took to create them."""
        files = [self.describe(folder_of(self.files + at)) for at in range(count)]
        seconds, answer = timed(self.client.post, encode(INSTANT, f=files))
        ids = [result["file"]["id"] for result in decode(answer)]
        self.files += count
        if replaced := self.dice.sample(files, round(count * REPLACED)):
            self.create([it | self.dice.choice(self.contents) for it in replaced], how="REPLACE")
        kept, *trashed = self.dice.sample(range(count), 1 + round(count * TRASHED))
        if trashed:
            self.client.ask(TRASH, ids=[ids[at] for at in trashed])
        path = "/".join(filter(None, (files[kept]["folderPath"], files[kept]["name"])))
        self.samples.append((ids[kept], path))
        # A thousand idle connections would be part of what is measured.
        self.client.connection.close()
        return seconds


class Drive:
    def __init__(self, server: Server, organizations: int, seed: int) -> None:
        dice = random.Random(seed)
        self.timed = Organization(server.client(), dice, CONTENTS)
        self.organizations = [self.timed]
        for number in range(1, organizations):
            client = Client(server.port, new_organization(server, f"school {number}"))
            self.organizations.append(Organization(client, dice, OTHERS_CONTENTS))

    def grow(self, files: int) -> float:
        """In turns, so that their rows are mixed. Gives the seconds for each 500 files."""
        each, seconds, added = files // len(self.organizations), 0.0, 0
        while (count := min(BATCH, each - self.timed.files)) > 0:
            seconds += sum(it.add(count) for it in self.organizations)
            added += count * len(self.organizations)
        require(added, "Each size must give every organization more files.")
        self.settle()
        return seconds / added * BATCH

    def settle(self) -> None:
        """Until background work is done, and searches are answered by the usual engine."""
        client, deadline = self.timed.client, time.monotonic() + 3600
        client.wait_until_stored()
        engine = default_engine(client)
        while client.ask('{files(filter:{search:"数学"}){engine}}')["engine"] != engine:
            require(time.monotonic() < deadline, f"{engine} does not answer searches.")
            time.sleep(0.2)
