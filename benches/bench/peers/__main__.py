"""Runs the same work on Satchel and its peers, one server at a time, and prints a table."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from ..markdown import hardware, number
from ..server import scratch
from ..timing import progress
from . import export, pages, subscribers, uploads
from .catalog import Catalog
from .large import LargeFile
from .report import Figures, Results, print_table
from .servers import GRAPHQL_PEERS, SERVERS, fresh

SHARED_ON_CATALOG = ("instant", "search", "pages")
ON_CATALOG = (*SHARED_ON_CATALOG, "restart", "export", "subscribers")
WORKS = (*uploads.SHAPES, "large", *ON_CATALOG)


def some_of(choices: Sequence[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        wanted = set(text.lower().split(","))
        if wanted - {it.lower() for it in choices}:
            raise argparse.ArgumentTypeError(f"choose from {','.join(choices)}")
        return [it for it in choices if it.lower() in wanted]

    return parse


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("benches/run peers", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--only", type=some_of(WORKS), default=WORKS, help=f"some of {','.join(WORKS)}")
    add("--servers", type=some_of(SERVERS), default=SERVERS, help=f"some of {','.join(SERVERS)}")
    add("--binary", type=lambda it: Path(it).resolve(), help="instead of a release build")
    add("--seconds", type=int, default=10, help="of each load (%(default)s)")
    add("--large-mib", type=int, default=1024, help="the large file's size (%(default)s)")
    add("--files", type=int, default=1_000_000, help="in the catalog (%(default)s)")
    add("--subscribers", type=int, default=5000, help="sockets (%(default)s)")
    add("--seed", type=int, default=1, help="of names, searches and cursors (%(default)s)")
    return parser.parse_args()


def on_catalog(name: str, catalog: Catalog, options: argparse.Namespace) -> Iterator[Figures]:
    files, seconds = len(catalog.names), options.seconds
    works = {it for it in options.only if name == "Satchel" or it in SHARED_ON_CATALOG}
    if name == "XlsxWriter" and "export" in options.only:
        yield export.by_xlsxwriter(catalog.names)
    if name not in ("Satchel", *GRAPHQL_PEERS) or not works & set(ON_CATALOG):
        return
    with fresh(name, options.binary) as server:
        yield catalog.fill(server.client())
        if "search" in works:
            yield catalog.search(server)
        # Memory that filling has left with the allocator would hide what an export takes.
        if works & {"restart", "export"}:
            yield catalog.restart(server)
        if "export" in works:
            yield export.by_satchel(server, files)
        # These change the drive, so they follow all that counts its files.
        if "pages" in works:
            yield pages.repeated(server.client(), seconds)
            yield pages.at_random(server.client(), files, seconds, options.seed)
        if "subscribers" in works:
            yield subscribers.measure(server, options.subscribers, seconds)


def measure(options: argparse.Namespace) -> Iterator[tuple[str, Figures]]:
    servers = [it for it in options.servers if it != "XlsxWriter"]
    for work in (it for it in options.only if it in uploads.SHAPES):
        for name in servers:
            with fresh(name, options.binary) as server:
                yield name, uploads.measure(server, work, options.seconds)
    if "large" in options.only:
        with scratch() as directory:
            file = LargeFile(directory, options.large_mib)
            yield "machine", file.ceilings()
            for name in servers:
                yield name, file.measure(partial(fresh, name, options.binary))
    if set(options.only) & set(ON_CATALOG):
        catalog = Catalog(options.files, options.seed)
        for name in options.servers:
            for figures in on_catalog(name, catalog, options):
                yield name, figures


def main() -> None:
    options, results = parse_options(), Results()
    for name, figures in measure(options):
        progress(f"{name}: " + ", ".join(f"{key} {number(it)}" for key, it in figures.items()))
        results.setdefault(name, {}).update(figures)
    print(f"{hardware()}. Loads of {options.seconds} s, a large file of {options.large_mib:,} MiB,")
    print(f"{options.files:,} files and {options.subscribers:,} subscribers.")
    if machine := results.pop("machine", None):
        print(f"The disk writes and syncs the large file at {machine['disk']:,.0f} MB/s,", end=" ")
        print(f"and one core hashes it at {machine['hash']:,.0f} MB/s.")
    print_table(results)


main()
