"""What operations act on. `$name` in an operation stands for what the method `name` gives."""

import json
import os
import re
from typing import Any

from ..client import JSON, Client, decode, encode
from .drive import TRASH, Organization, default_engine

PASSWORD = "a long enough password"
# Files in a batch, whatever the drive's size.
FEW = 100


class Fixtures:
    def __init__(self, organization: Organization) -> None:
        self.organization, self.client = organization, organization.client
        self.dice = organization.dice
        self.folders: dict[str, str] = {}
        self.engine = default_engine(self.client)

    def fill_in(self, text: str) -> str:
        """Makes anew whatever the operation would use up."""
        return re.sub(r"\$(\w+)", lambda it: json.dumps(getattr(self, it[1])()), text)

    def change(self, call: str, fields: str = "") -> Any:
        return self.client.ask(f"mutation{{{self.fill_in(call)}{{{fields} error{{message}}}}}}")

    def unique(self) -> str:
        return os.urandom(8).hex()

    def password(self) -> str:
        return PASSWORD

    # Parts of the seeded drive.

    def at(self, path: str) -> str:
        if path not in self.folders:
            (made,) = self.change(f'ensureFolders(paths:["{path}"])', "folder{id}")
            self.folders[path] = made["folder"]["id"]
        return self.folders[path]

    def tree(self) -> str:
        return self.at("tree")

    def branch(self) -> str:
        return self.at("tree/grade 0/class 0")

    def leaf(self) -> str:
        return self.at("tree/grade 0/class 0/unit 0")

    def large(self) -> str:
        return self.at("large")

    def old(self) -> str:
        return self.at("old")

    def other(self) -> str:
        return self.at("other")

    def copy_of_tree(self) -> str:
        return self.at("other/tree")

    def file(self) -> str:
        return self.dice.choice(self.organization.samples)[0]

    def paths(self) -> list[str]:
        return [path for _, path in self.dice.choices(self.organization.samples, k=FEW)]

    def actor(self) -> Any:
        return self.client.ask("{viewer{id}}")["id"]

    def midway(self) -> Any:
        """A time with about half of the files made before it."""
        samples = self.organization.samples
        page = self.client.ask(f'{{file(id:"{samples[len(samples) // 2][0]}"){{createdAt}}}}')
        return page["createdAt"]

    def sha256(self) -> Any:
        return self.organization.contents[0]["sha256"]

    def size(self) -> Any:
        return self.organization.contents[0]["size"]

    # New files and folders.

    def empty_folder(self) -> str:
        return self.at(f"workshop/{self.unique()}")

    def add_files(self, folder: str, count: int = FEW) -> list[str]:
        files = [self.organization.describe() for _ in range(count)]
        return self.organization.create(files, **{"in": folder})

    def new_file(self) -> str:
        return self.add_files(self.at("workshop"), 1)[0]

    def new_files(self) -> list[str]:
        return self.add_files(self.empty_folder())

    def trashed_files(self) -> list[str]:
        self.client.ask(TRASH, ids=(ids := self.new_files()))
        return ids

    def new_folder(self) -> str:
        self.add_files(folder := self.empty_folder())
        return folder

    def trashed_folder(self) -> str:
        self.change(f'deleteFolders(ids:["{(folder := self.new_folder())}"])')
        return folder

    def folder_of_trash(self) -> str:
        self.client.ask(TRASH, ids=self.add_files(folder := self.empty_folder()))
        return folder

    def version(self) -> Any:
        file = {"name": self.unique(), "folderPath": "workshop"}
        for content in self.organization.contents[:2]:
            (id,) = self.organization.create([file | content], how="REPLACE")
        return self.client.ask(f'{{file(id:"{id}"){{versions{{id}}}}}}')["versions"][0]["id"]

    # People, keys and links.

    def person(self) -> Any:
        return self.change("invitePerson(name:$unique,role:EDITOR)", "person{id}")["person"]["id"]

    def invitation(self) -> Any:
        return self.change("invitePerson(name:$unique,role:EDITOR)", "url")["url"].split("=")[-1]

    def session(self, username: str | None = None) -> Client:
        username = username or self.unique()
        call = f'acceptInvitation(token:$invitation,password:$password,username:"{username}")'
        body = encode(self.fill_in(f"mutation{{{call}{{error{{message}}}}}}"))
        response, answer = self.client.call("POST", "/graphql", body, headers=JSON)
        decode(answer)
        cookie = response.headers["Set-Cookie"].split(";")[0]
        return Client(self.client.port, {"Cookie": cookie, "X-Requested-With": "bench"})

    def username(self) -> str:
        self.session(username := self.unique())
        return username

    def key(self) -> Any:
        return self.change("createApiKey(name:$unique,role:VIEWER)", "apiKey{id}")["apiKey"]["id"]

    def share(self, arguments: str) -> Any:
        return self.change(f"createShareLink({arguments})", "shareLink{id url}")["shareLink"]

    def link(self) -> Any:
        return self.share("fileId:$file")["id"]

    def link_to_leaf(self) -> Any:
        return self.share("folderId:$leaf")["url"].split("=")[-1]

    def link_to_large(self) -> Any:
        return self.share("folderId:$large")["url"].split("=")[-1]

    def locked_link(self) -> Any:
        return self.share("fileId:$file,passcode:$password")["url"].split("=")[-1]
