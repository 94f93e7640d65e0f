"""Many small uploads at once."""

from .. import load
from ..client import MIB, require
from ..server import Server
from ..timing import timed
from .report import Figures

SHAPES = {"small": (32, 4096), "medium": (8, MIB)}


def measure(server: Server, work: str, seconds: int) -> Figures:
    client = server.client()
    uploads = load.uploads(client, *SHAPES[work], server.put_path)
    figures = {work: uploads.warm_rate(seconds)}
    if server.name == "Satchel":
        figures[f"{work} stored"] = timed(client.wait_until_stored)[0]
        stored = client.count("status:[STORED]")
        require(stored >= uploads.answered, f"{stored} of {uploads.answered} files are STORED.")
        require(not client.count("status:[FAILED]"), "Some files are FAILED.")
    return figures
