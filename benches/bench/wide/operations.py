"""Queries and mutations whose work is the same in any drive, and how each is asked."""

import re
from functools import partial

from ..client import ROW, Client, decode, encode
from .fixtures import Fixtures
from .sheet import Cost, Sheet, Work

QUERIES = """
    viewer
    server
    file(id:$file)
    filesAt(paths:$paths)
    folder(id:$leaf)
    people
    people(search:"a")
    apiKeys
    shareLinks
    shareLinks(fileId:$file)
    shareLinks(folderId:$leaf)
    invitation(token:$invitation)
    shared(token:$link_to_leaf)
"""
# It always counts what the folder holds.
COUNTING = "shared(token:$link_to_large)"
# `retryFiles` finds no FAILED file, since only damage to the store makes one.
MUTATIONS = """
    instantUpload(files:[{name:$unique,sha256:$sha256,size:$size}],folderId:$large)
    instantUpload(files:[{name:$unique,sha256:$sha256,size:$size}],folderId:$large,ifExists:SKIP)
    instantUpload(files:[{name:$unique,sha256:$sha256,size:$size}],folderId:$large,ifExists:REPLACE)
    renameFile(id:$new_file,name:$unique)
    moveFiles(ids:$new_files,folderId:$empty_folder)
    copyFiles(ids:$new_files,folderId:$empty_folder)
    deleteFiles(ids:$new_files)
    restoreFiles(ids:$trashed_files)
    purgeFiles(ids:$trashed_files)
    retryFiles(ids:$new_files)
    moveMatchingFiles(filter:{folder:{id:$new_folder}},folderId:$empty_folder)
    deleteMatchingFiles(filter:{folder:{id:$new_folder}})
    restoreMatchingFiles(filter:{folder:{id:$folder_of_trash}})
    purgeMatchingFiles(filter:{folder:{id:$folder_of_trash}})
    createFolder(name:$unique,parentId:$empty_folder)
    ensureFolders(paths:["a/b/c","a/b/d"],parentId:$empty_folder)
    renameFolder(id:$new_folder,name:$unique)
    moveFolders(ids:[$new_folder],parentId:$empty_folder)
    copyFolders(ids:[$new_folder],parentId:$empty_folder)
    deleteFolders(ids:[$new_folder])
    restoreFolders(ids:[$trashed_folder])
    purgeFolders(ids:[$trashed_folder])
    restoreVersion(id:$version)
    purgeVersion(id:$version)
    exportFiles(selection:{ids:$new_files})
    archiveFiles(selection:{ids:$new_files})
    signIn(username:$username,password:$password)
    acceptInvitation(token:$invitation,password:$password,username:$unique)
    invitePerson(name:$unique,role:VIEWER)
    resetPassword(personId:$person)
    updatePerson(id:$person,name:$unique,role:VIEWER)
    removePerson(id:$person)
    createApiKey(name:$unique,role:VIEWER)
    revokeApiKey(id:$key)
    createToken(user:$unique,role:VIEWER)
    createShareLink(fileId:$file)
    createShareLink(folderId:$tree,passcode:$password)
    revokeShareLink(id:$link)
    unlockShare(token:$locked_link,passcode:$password)
"""
SIGNED_IN = """
    signOut
    changePassword(current:$password,new:$unique)
"""

FILE = f"{ROW} path uploader{{name}} downloadUrl"
# What each query asks for. A mutation asks for its error.
SELECTIONS = {
    "viewer": "name role organization{name usedBytes quotaBytes}",
    "server": "searchEngines maxFileSize",
    "file": f"{FILE} versions{{id size}}",
    "filesAt": FILE,
    "files": f"nodes{{{FILE}}} pageInfo{{hasNextPage endCursor}}",
    "folder": "name path breadcrumbs{name}",
    "folders": "nodes{id name path} pageInfo{hasNextPage endCursor}",
    "people": "totalCount nodes{name role}",
    "apiKeys": "totalCount nodes{name role}",
    "shareLinks": "totalCount nodes{url file{name} folder{name} creator{name}}",
    "auditTrail": "nodes{at action subjectName detail actor{name}} pageInfo{endCursor}",
    "invitation": "organizationName name",
    "shared": "totalCount folders{name} files{name downloadUrl} error{message}",
}


def calls(*tables: str) -> list[str]:
    return [line.strip() for table in tables for line in table.strip().splitlines()]


def field_of(call: str) -> str:
    return re.split(r"\W", call)[0]


def request(fixtures: Fixtures, call: str, extra: str = "", client: Client | None = None) -> Work:
    field, text = field_of(call), fixtures.fill_in(call)
    if field in SELECTIONS:
        body = encode(f"{{{text}{{{SELECTIONS[field]} {extra}}}}}")
    else:
        selection = "file{id}" if field == "retryFiles" else "error{message}"
        body = encode(f"mutation{{{text}{{{selection}}}}}")
    return lambda: decode((client or fixtures.client).post(body))


def measure(sheet: Sheet, fixtures: Fixtures) -> None:
    def signed_in(call: str) -> Work:
        return request(fixtures, call, client=fixtures.session())

    # Mutations first, so that there are people, keys and links to list.
    for call in calls(MUTATIONS, QUERIES):
        sheet.time(call, Cost.FLAT, partial(request, fixtures, call))
    sheet.time(COUNTING, Cost.LINEAR, partial(request, fixtures, COUNTING))
    for call in calls(SIGNED_IN):
        sheet.time(call, Cost.FLAT, partial(signed_in, call))


CALLS = calls(QUERIES, MUTATIONS, SIGNED_IN)
