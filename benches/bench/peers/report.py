"""The figures, and the targets that they are held to."""

from dataclasses import dataclass

from ..markdown import number, print_head, print_row
from .servers import FILE_PEERS, GRAPHQL_PEERS, SERVERS

Figures = dict[str, float]
Results = dict[str, Figures]


@dataclass
class Beats:
    """At least this many times as fast as the fastest of these servers."""

    factor: float
    peers: tuple[str, ...]
    is_time: bool = False

    def judge(self, ours: float, theirs: Figures) -> tuple[str, str, bool | None]:
        ratios = {it: ours / theirs[it] for it in self.peers if it in theirs}
        ratios = {it: 1 / ratio if self.is_time else ratio for it, ratio in ratios.items()}
        target = f"{self.factor:g}× {', '.join(self.peers)}"
        if not ratios:
            return "", target, None
        best = min(ratios, key=ratios.__getitem__)
        met = ratios[best] >= self.factor
        # A peer that was left out might be faster still.
        known = not met or len(ratios) == len(self.peers)
        return f"{ratios[best]:.2f}× {best}", target, met if known else None


@dataclass
class AtMost:
    limit: float

    def judge(self, ours: float, _: Figures) -> tuple[str, str, bool | None]:
        return "", f"at most {self.limit:g}", ours <= self.limit


@dataclass
class Row:
    key: str
    label: str
    target: Beats | AtMost | None = None
    # The peers' figure, where they have no such work of their own.
    against: str | None = None


ALL_FOUR = GRAPHQL_PEERS + FILE_PEERS
KINDS = ("common word", "rare word", "two words", "one character", "no match")
ROWS = [
    Row("small", "4 KiB uploads/s, 32 connections", Beats(2, ALL_FOUR)),
    Row("small stored", "… then all STORED, s", AtMost(2)),
    Row("medium", "1 MiB uploads/s, 8 connections", Beats(2, GRAPHQL_PEERS)),
    Row("medium", "… the same", Beats(1, FILE_PEERS)),
    Row("medium stored", "… then all STORED, s"),
    Row("large", "Large upload, multipart or PUT, MB/s", Beats(2, ALL_FOUR)),
    Row("large memory", "… peak MiB", AtMost(64)),
    Row("tus", "Large upload, tus, MB/s", Beats(2, ALL_FOUR), against="large"),
    Row("tus memory", "… peak MiB", AtMost(64)),
    Row("download", "Large download by curl, MB/s", Beats(1, FILE_PEERS)),
    Row("download", "… the same", Beats(0.85, ("nginx",))),
    Row("first download", "… the first after the upload"),
    Row("zip", "… as a ZIP", Beats(0.6, ("nginx",)), against="download"),
    Row("bare download", "Large download by a bare socket, MB/s", Beats(1, FILE_PEERS)),
    Row("bare zip", "… as a ZIP", Beats(0.6, ("nginx",)), against="bare download"),
    Row("instant", "Instant uploads/s, 500 a batch", Beats(1, GRAPHQL_PEERS)),
    Row("repeated page", "Repeated 50-row pages/s, never stale", Beats(2, ("Mercurius",))),
    Row("random page", "50-row pages/s at random cursors", Beats(2, ("Apollo",))),
    Row("page uploads", "… uploads/s meanwhile, of 50 wanted"),
    Row("search", "Search with a count, mean ms", Beats(20, GRAPHQL_PEERS, is_time=True)),
    Row("search p99", "… p99 of all kinds, ms", AtMost(50)),
    Row("search slowest", "… slowest, ms"),
    *(Row(f"search {it}", f"… {it}, mean ms") for it in (*KINDS, "full pinyin", "initials")),
    Row("search memory", "… peak MiB", AtMost(400)),
    Row("export", "Excel export, s", Beats(4, ("XlsxWriter",), is_time=True)),
    Row("export memory", "… MiB over idle", AtMost(64)),
    Row("export size", "… MB written"),
    Row("events p99", "Rename to subscriber, 20 a second, p99 ms", AtMost(250)),
    Row("events p50", "… p50 ms"),
    Row("events lost", "… events lost", AtMost(0)),
    Row("events server", "… server, % of a core"),
    Row("events client", "… client, % of a core"),
    Row("events memory", "… peak MiB"),
    Row("ready", "Start to ready, s", AtMost(2)),
    Row("first search", "… then a first, correct search, ms"),
    Row("restart memory", "… peak MiB"),
]
VERDICTS = {True: "met", False: "**missed**", None: "not judged"}


def print_table(results: Results) -> None:
    servers = [name for name in SERVERS if results.get(name)]
    print_head("Work", *servers, "Ratio", "Target", "Result")
    for row in ROWS:
        if not any(row.key in figures for figures in results.values()):
            continue
        keys = {name: row.key if name == "Satchel" else row.against or row.key for name in servers}
        found = {name: results[name][key] for name, key in keys.items() if key in results[name]}
        judged = ["", "", ""]
        if row.target and "Satchel" in found:
            ratio, target, met = row.target.judge(found["Satchel"], found)
            judged = [ratio, target, VERDICTS[met]]
        print_row(row.label, *(number(found.get(name)) for name in servers), *judged)
