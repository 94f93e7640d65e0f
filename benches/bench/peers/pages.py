"""Pages of the catalog."""

import os
import random
from concurrent.futures import ThreadPoolExecutor

from .. import load
from ..client import ROW, Client, decode, encode, require
from ..timing import steady_uploads, timed
from .report import Figures

ROWS = 50
PAGE = f"""query($after:String){{files(first:{ROWS},after:$after){{
    nodes{{{ROW}}} pageInfo{{hasNextPage endCursor}}}}}}"""
STEP = "query($n:Int!,$after:String){files(first:$n,after:$after){pageInfo{endCursor}}}"
CURSORS = 20_000
UPLOADS_A_SECOND = 50


def repeated(client: Client, seconds: int) -> Figures:
    body = encode(PAGE)
    readers = load.pages(client, [body], ROWS)
    rate = readers.warm_rate(seconds)
    # Under load, because a cache goes stale when a read and a change overlap.
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(readers.run, max(1, seconds // 3))
        while not reading.done():
            id = client.upload("newest.txt", os.urandom(64))["id"]
            require(decode(client.post(body))["nodes"][0]["id"] == id, "A page was stale.")
        reading.result()
    return {"repeated page": rate}


def cursors(client: Client, files: int) -> list[str]:
    """Evenly over the whole drive, each with a full page after it."""
    step = min(max(files // CURSORS, 1), 1000)
    found: list[str] = []
    for _ in range((files - ROWS) // step):
        page = client.ask(STEP, n=step, after=found[-1] if found else None)
        found.append(page["pageInfo"]["endCursor"])
    return found


def at_random(client: Client, files: int, seconds: int, seed: int) -> Figures:
    bodies = [encode(PAGE, after=cursor) for cursor in cursors(client, files)]
    random.Random(seed).shuffle(bodies)
    # Enough connections that a server which answers slowly still gets the whole rate.
    with steady_uploads(client, UPLOADS_A_SECOND, connections=16) as uploads:
        elapsed, rate = timed(load.pages(client, bodies, ROWS).warm_rate, seconds)
    return {"random page": rate, "page uploads": len(uploads) / elapsed}
