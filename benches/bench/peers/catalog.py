"""A drive of many files: filling it, searching it and starting with it."""

import gc
import hashlib
import random
from functools import cache
from statistics import mean

from ..client import ROW, Client, decode, encode, require
from ..names import Search, file_name, searches
from ..server import Server
from ..timing import percentile, timed
from .report import Figures

BATCH = 500
CONTENT = b"What every file of the catalog holds.\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()
INSTANT = "mutation($f:[InstantUploadInput!]!){instantUpload(files:$f){error{code}}}"
SEARCH = f"query($f:FileFilter){{files(first:50,filter:$f){{totalCount nodes{{{ROW}}}}}}}"
# Of each kind. A peer scans every name for each, so it gets only the first few.
SEARCHES, SHARED_SEARCHES = 60, 6


class Catalog:
    def __init__(self, files: int, seed: int) -> None:
        dice = random.Random(seed)
        self.names = [file_name(dice) for _ in range(files)]
        self.lowered = [name.lower() for name in self.names]
        kinds = searches(dice, SEARCHES).values()
        self.searches = [it for kind in kinds for it in kind]
        dice.shuffle(self.searches)
        self.shared = {it for kind in kinds for it in kind[:SHARED_SEARCHES] if not it.spells}
        self.matches = cache(self.count_matches)
        # A collection that walked these lists would count as a slow answer.
        gc.freeze()

    def count_matches(self, text: str) -> int:
        names = self.lowered
        for word in text.lower().split():
            names = [name for name in names if word in name]
        return len(names)

    def fill(self, client: Client) -> Figures:
        first, *others = self.names
        client.upload(first, CONTENT)
        content = {"sha256": SHA256, "size": len(CONTENT)}
        bodies = [
            encode(INSTANT, f=[{"name": name} | content for name in others[at : at + BATCH]])
            for at in range(0, len(others), BATCH)
        ]
        seconds, answers = timed(lambda: [client.post(body) for body in bodies])
        require(sum(len(decode(it)) for it in answers) == len(others), "Results are missing.")
        require(client.count() == len(self.names), "Files are missing.")
        return {"instant": len(others) / seconds}

    def ask(self, client: Client, search: Search) -> tuple[float, int]:
        """Gives the milliseconds and the count."""
        conditions = {"search": search.text} | ({"pinyin": True} if search.spells else {})
        seconds, answer = timed(client.post, encode(SEARCH, f=conditions))
        page = decode(answer)
        require(len(page["nodes"]) == min(50, page["totalCount"]), f"{search} has a short page.")
        return seconds * 1000, page["totalCount"]

    def check(self, search: Search, count: int) -> None:
        """Every server is held to the same count, made here, and so they agree with each other."""
        expected = self.matches(search.spells or search.text)
        # Other words may be spelt the same.
        right = count >= expected if search.spells else count == expected
        require(right, f"{search} found {count} files, and {expected} names have it.")

    def search(self, server: Server) -> Figures:
        client, ours = server.client(), server.name == "Satchel"
        server.forget_peak()
        # Satchel's first search loads the names, which `restart` times.
        self.ask(client, Search("no match", "warm-up"))
        found = {it: self.ask(client, it) for it in self.searches if ours or it in self.shared}
        figures = {"search memory": server.peak_mib()}
        for search, (_, count) in found.items():
            self.check(search, count)
        times = {search: milliseconds for search, (milliseconds, _) in found.items()}
        figures["search"] = mean(times[it] for it in self.shared)
        if ours:
            figures["search p99"] = percentile(list(times.values()), 0.99)
            figures["search slowest"] = max(times.values())
            for kind in {it.kind for it in times}:
                figures[f"search {kind}"] = mean(times[it] for it in times if it.kind == kind)
        return figures

    def restart(self, server: Server) -> Figures:
        server.stop()
        ready = timed(server.start)[0]
        search = Search("common word", "数学")
        milliseconds, count = self.ask(server.client(), search)
        self.check(search, count)
        return {"ready": ready, "first search": milliseconds, "restart memory": server.peak_mib()}
