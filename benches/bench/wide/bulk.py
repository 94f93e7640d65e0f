"""Changes to most of the drive, while someone else keeps uploading."""

from ..server import Server
from ..timing import steady_uploads, timed
from .fixtures import Fixtures
from .operations import request
from .sheet import Cost, Sheet

UPLOADS_A_SECOND = 20
UPLOAD_LIMIT_MS = 3000
COPY = "folder:{id:$copy_of_tree,below:true}"
# Each builds on the last. What destroys works on a copy, so that the drive can grow on.
STEPS = {
    "files(filter:{folder:{id:$leaf}},orderBy:{field:NAME})": Cost.FLAT,
    "files(filter:{folder:{id:$leaf}},orderBy:{field:SIZE})": Cost.FLAT,
    "folders(filter:{folder:{id:$branch}})": Cost.FLAT,
    "moveFolders(ids:[$tree],parentId:$other)": Cost.FLAT,
    "moveFolders(ids:[$tree])": Cost.FLAT,
    "deleteFolders(ids:[$tree])": Cost.FLAT,
    "files(filter:{trashed:true,trashedDirectly:true})": Cost.FLAT,
    "folders(filter:{trashed:true,trashedDirectly:true})": Cost.FLAT,
    "restoreFolders(ids:[$tree])": Cost.FLAT,
    'files(filter:{folder:{id:$tree,below:true},search:"7课"})': Cost.LINEAR,
    'files(filter:{folder:{id:$tree,below:true},search:"卷 1"})': Cost.LINEAR,
    "copyFolders(ids:[$tree],parentId:$other)": Cost.LINEAR,
    f"deleteMatchingFiles(filter:{{{COPY}}})": Cost.LINEAR,
    f'purgeMatchingFiles(filter:{{{COPY},extensions:["png"]}})': Cost.LINEAR,
    f"restoreMatchingFiles(filter:{{{COPY}}})": Cost.LINEAR,
    f'moveMatchingFiles(filter:{{{COPY},extensions:["pdf"]}},folderId:$copy_of_tree)': Cost.LINEAR,
    "deleteFolders(ids:[$copy_of_tree])": Cost.FLAT,
    "purgeFolders(ids:[$copy_of_tree])": Cost.LINEAR,
    "auditTrail(filter:{subjectId:$tree})": Cost.FLAT,
    "emptyTrash": Cost.LINEAR,
}
COUNTED = ("files(filter:{folder", "folders(filter:{folder")
CALLS = list(STEPS)


def measure(sheet: Sheet, fixtures: Fixtures, server: Server) -> None:
    if not sheet.wants(*(f"bulk: {call}" for call in STEPS)):
        return
    # So that nothing is in memory yet.
    server.stop()
    sheet.record("bulk: start to ready", timed(server.start)[0] * 1000, Cost.LINEAR)
    fixtures.client.connection.close()
    for call, cost in STEPS.items():
        work = request(fixtures, call, "totalCount" if call.startswith(COUNTED) else "")
        with steady_uploads(fixtures.client, UPLOADS_A_SECOND) as uploads:
            seconds = timed(work)[0]
        sheet.record(f"bulk: {call}", seconds * 1000, cost)
        label = f"bulk: {call}, slowest upload meanwhile"
        sheet.record(label, max(uploads) * 1000, Cost.UNJUDGED, UPLOAD_LIMIT_MS)
    del fixtures.folders["other/tree"]
