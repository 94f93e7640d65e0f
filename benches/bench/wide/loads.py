"""Uploads against each other, and against long downloads."""

import time
from concurrent.futures import ThreadPoolExecutor

from .. import load
from ..client import MIB, Client, require
from ..server import Server, new_organization
from ..timing import steady_uploads
from .bulk import UPLOAD_LIMIT_MS, UPLOADS_A_SECOND
from .fixtures import Fixtures
from .sheet import Cost, Sheet

RATES = {1: "load: 4 KiB uploads/s, 1 connection", 32: "load: 4 KiB uploads/s, 32 connections"}
BESIDE = "load: slowest upload during an export of all and a ZIP of $tree"


def small_uploads(sheet: Sheet, server: Server, seconds: int) -> None:
    """The second rate is well above the first only if uploads share their commits."""
    if not sheet.wants(*RATES.values()):
        return
    # Its own organization, so that the one that is timed keeps its size.
    client = Client(server.port, new_organization(server, f"load {sheet.size}"))
    for connections, label in RATES.items():
        sheet.record(label, load.uploads(client, connections, 4096).run(seconds), Cost.UNJUDGED)
        client.wait_until_stored()


def beside_downloads(sheet: Sheet, fixtures: Fixtures, seconds: int) -> None:
    if not sheet.wants(BESIDE):
        return
    export = fixtures.change("exportFiles(selection:{filter:{}})", "url")["url"]
    archive = fixtures.change("archiveFiles(selection:{folderIds:[$tree]})", "url")["url"]
    deadline = time.monotonic() + seconds

    def keep_exporting(client: Client) -> None:
        while time.monotonic() < deadline:
            client.download(export)

    with (
        steady_uploads(fixtures.client, UPLOADS_A_SECOND) as uploads,
        ThreadPoolExecutor(1) as pool,
    ):
        exporting = pool.submit(keep_exporting, fixtures.client.another())
        # The ZIP may be many gigabytes, so it is read only for as long as the export takes.
        while not exporting.done():
            with fixtures.client.another().open("GET", archive) as response:
                require(response.status == 200, f"The ZIP gave {response.status}.")
                while not exporting.done() and response.read(MIB):
                    pass
        exporting.result()
    sheet.record(BESIDE, max(uploads) * 1000, Cost.UNJUDGED, UPLOAD_LIMIT_MS)
