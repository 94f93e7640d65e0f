"""Clocks, and work that goes on beside what is measured."""

import math
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from .client import Client

T = TypeVar("T")


def timed(work: Callable[..., T], *arguments: object) -> tuple[float, T]:
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[math.ceil(len(values) * share) - 1]


def progress(text: str) -> None:
    print(time.strftime("%T"), text, file=sys.stderr, flush=True)


@contextmanager
def steady_uploads(client: Client, rate: float, connections: int = 1) -> Iterator[list[float]]:
    """Uploads 4 KiB at this rate, on connections of its own. Gives each upload's seconds."""
    seconds, stop = list[float](), threading.Event()

    def upload(turn: int) -> None:
        own, due = client.another(), time.monotonic() + turn / rate
        while not stop.wait(max(0, due - time.monotonic())) or not seconds:
            seconds.append(timed(own.upload, f"{os.urandom(8).hex()}.bin", os.urandom(4096))[0])
            due += connections / rate

    with ThreadPoolExecutor(connections) as pool:
        uploading = pool.map(upload, range(connections))
        try:
            yield seconds
        finally:
            stop.set()
        list(uploading)
