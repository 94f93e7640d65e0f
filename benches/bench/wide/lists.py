"""Each order and each filter of `files`, `folders` and `auditTrail`."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import product

from .fixtures import Fixtures
from .operations import calls, request
from .sheet import Cost, Sheet, Work

ORDERS = ("CREATED_AT", "UPDATED_AT", "NAME", "SIZE", "MODIFIED_AT")
FILE_FILTERS = calls("""
    {}
    {search:"数学"}
    {search:"数学",engine:BUILTIN}
    {search:"王伟"}
    {search:"sx",pinyin:true}
    {extensions:["pdf"]}
    {extensions:["zip","mp3"]}
    {extensions:["none"]}
    {status:[STORED]}
    {status:[QUEUED,FAILED]}
    {updatedAfter:$midway}
    {updatedBefore:$midway}
    {modifiedAfter:"2024-10-01T00:00:00Z"}
    {modifiedBefore:"2020-01-01T00:00:00Z"}
    {trashed:true}
    {trashed:true,trashedDirectly:true}
    {folder:{}}
    {folder:{id:$leaf}}
    {folder:{id:$large}}
    {folder:{id:$branch,below:true}}
    {folder:{id:$tree,below:true}}
    {folder:{id:$large},extensions:["docx"],search:"a"}
""")
FOLDER_FILTERS = calls("""
    {}
    {folder:{}}
    {folder:{id:$branch}}
    {folder:{id:$tree,below:true}}
    {search:"unit 1"}
    {search:"unit",pinyin:true}
    {trashed:true}
    {trashed:true,trashedDirectly:true}
""")
AUDIT_FILTERS = calls("""
    {}
    {actorId:$actor}
    {actorId:$leaf}
    {subjectId:$file}
    {actions:[TRASHED,REPLACED]}
    {actions:[DISABLED]}
    {subjectTypes:[FOLDER]}
    {subjectTypes:[ORGANIZATION]}
    {after:$midway}
    {before:$midway}
""")
FILTERS = {"FileFilter": FILE_FILTERS, "FolderFilter": FOLDER_FILTERS, "AuditFilter": AUDIT_FILTERS}
CALLS = ["files", "folders", "auditTrail"]


class Lists:
    def __init__(self, sheet: Sheet, fixtures: Fixtures) -> None:
        self.sheet, self.fixtures, self.state = sheet, fixtures, ""
        self.middle = cache(self.find_middle)
        self.spare = fixtures.new_file()

    def find_middle(self, listing: str, _state: str) -> tuple[int, str]:
        """Gives its offset and its cursor, which is null in an empty list."""
        ask, listing = self.fixtures.client.ask, self.fixtures.fill_in(listing)
        offset = ask(f"{{{listing},first:1){{totalCount}}}}")["totalCount"] // 2
        page = ask(f"{{{listing},first:1,offset:{offset}){{pageInfo{{endCursor}}}}}}")
        cursor = page["pageInfo"]["endCursor"]
        return offset, f'"{cursor}"' if cursor else "null"

    def page(self, listing: str, place: str, extra: str) -> Work:
        if "MIDDLE" in place:
            offset, cursor = self.middle(listing, self.state)
            place = place.replace("MIDDLE", str(offset) if "offset" in place else cursor)
        # A change before each, so that no repeat is answered from a cache.
        self.fixtures.change(f'renameFile(id:"{self.spare}",name:$unique)')
        if self.fixtures.engine == "ELASTICSEARCH":
            # This one waits for the change to be indexed, in place of the one that is timed.
            self.fixtures.client.count('extensions:["none"]')
        return request(self.fixtures, f"{listing}{place})", extra)

    def time(self, listing: str, place: str = "", extra: str = "") -> None:
        """`listing` is a call without its closing bracket."""
        label = " ".join(filter(None, (f"{listing}{place})", extra, self.state)))
        cost = Cost.LINEAR if extra or "offset" in place else Cost.FLAT
        self.sheet.time(label, cost, partial(self.page, listing, place, extra))

    def files_and_folders(self) -> None:
        for conditions, order, way in product(FILE_FILTERS, ORDERS, ("DESC", "ASC")):
            listing = f"files(filter:{conditions},orderBy:{{field:{order},direction:{way}}}"
            for place in ("", ",after:MIDDLE"):
                self.time(listing, place)
                # A count is the same in either direction.
                if way == "DESC":
                    self.time(listing, place, "totalCount")
            if conditions == "{}":
                self.time(listing, ",last:50,before:MIDDLE")
                self.time(listing, ",offset:MIDDLE")
        for conditions, order in product(FOLDER_FILTERS, ORDERS):
            listing = f"folders(filter:{conditions},orderBy:{{field:{order}}}"
            self.time(listing)
            self.time(listing, ",after:MIDDLE")
            self.time(listing, extra="totalCount")

    def audit_trail(self) -> None:
        # It has no offset, so a page that ends midway gives the cursor.
        query = self.fixtures.fill_in("{auditTrail(filter:{before:$midway}){pageInfo{endCursor}}}")
        cursor = self.fixtures.client.ask(query)["pageInfo"]["endCursor"]
        for conditions in AUDIT_FILTERS:
            listing = f"auditTrail(filter:{conditions}"
            self.time(listing)
            later = partial(self.page, listing, f',after:"{cursor}"', "")
            self.sheet.time(f"{listing},after:MIDDLE)", Cost.FLAT, later)

    @contextmanager
    def with_trashed_folder(self) -> Iterator[None]:
        """Its files are not marked, so every list has to leave them out some other way."""
        self.fixtures.change("deleteFolders(ids:[$old])")
        self.state = "with a trashed folder"
        yield
        self.state = ""
        self.fixtures.change("restoreFolders(ids:[$old])")


def measure(sheet: Sheet, fixtures: Fixtures) -> None:
    # Other operations may have left some there at the last size.
    query = "{folders(filter:{trashed:true,trashedDirectly:true},first:500){nodes{id}}}"
    for folder in fixtures.client.ask(query)["nodes"]:
        fixtures.change(f'purgeFolders(ids:["{folder["id"]}"])')
    lists = Lists(sheet, fixtures)
    lists.files_and_folders()
    lists.audit_trail()
    with lists.with_trashed_folder():
        lists.files_and_folders()
