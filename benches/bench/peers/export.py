"""The catalog as a workbook."""

import zipfile
from datetime import datetime, timedelta
from pathlib import Path

import xlsxwriter

from ..client import MIB, require
from ..server import Server, scratch
from ..timing import timed
from .catalog import BATCH, CONTENT, SHA256
from .report import Figures

COLUMNS = {
    "Name": 48,
    "Extension": 12,
    "Size (bytes)": 18,
    "Status": 12,
    "Created (UTC)": 28,
    "Updated (UTC)": 28,
    "SHA-256": 68,
    "Path": 48,
    "Uploader": 24,
}
# The name of an organization's first key.
UPLOADER = "Admin key"


def check(path: Path, files: int) -> None:
    rows = 0
    with zipfile.ZipFile(path) as workbook:
        for name in workbook.namelist():
            if name.startswith("xl/worksheets/sheet"):
                with workbook.open(name) as sheet:
                    # Less its header.
                    rows, tail = rows - 1, b""
                    while chunk := sheet.read(MIB):
                        rows, tail = rows + (tail + chunk).count(b"</row>"), chunk[-5:]
    require(rows == files, f"The workbook has {rows} rows for {files} files.")


def by_satchel(server: Server, files: int) -> Figures:
    client, path = server.client(), server.directory / "files.xlsx"
    link = "mutation{exportFiles(selection:{filter:{}}){url error{message}}}"
    server.forget_peak()
    idle = server.peak_mib()
    seconds = timed(lambda: client.save(client.ask(link)["url"], path))[0]
    figures = {"export": seconds, "export memory": server.peak_mib() - idle}
    figures["export size"] = path.stat().st_size / 1e6
    check(path, files)
    path.unlink()
    return figures


def by_xlsxwriter(names: list[str]) -> Figures:
    """Its rows are in memory before the clock starts, while Satchel has to read its own."""
    now = datetime.now()
    rows = [
        (name, name.rpartition(".")[2], now - timedelta(milliseconds=20 * (at // BATCH)))
        for at, name in enumerate(reversed(names))
    ]
    with scratch() as directory:
        path = directory / "files.xlsx"
        seconds = timed(write, path, rows)[0]
        check(path, len(rows))
        return {"export": seconds, "export size": path.stat().st_size / 1e6}


def write(path: Path, rows: list[tuple[str, str, datetime]]) -> None:
    with xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": path.parent}) as workbook:
        sheet = workbook.add_worksheet("Files")
        size = workbook.add_format({"num_format": "#,##0"})
        time = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        for column, width in enumerate(COLUMNS.values()):
            sheet.set_column(column, column, width)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(rows), len(COLUMNS) - 1)
        sheet.write_row(0, 0, COLUMNS, workbook.add_format({"bold": True}))
        for row, (name, extension, created) in enumerate(rows, 1):
            sheet.write_string(row, 0, name)
            sheet.write_string(row, 1, extension)
            sheet.write_number(row, 2, len(CONTENT), size)
            sheet.write_string(row, 3, "Stored")
            sheet.write_datetime(row, 4, created, time)
            sheet.write_datetime(row, 5, created, time)
            sheet.write_string(row, 6, SHA256)
            # The path is empty at the top level, and Satchel writes no cell for that either.
            sheet.write_string(row, 8, UPLOADER)
