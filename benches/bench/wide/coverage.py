"""Fails when the schema has something that is not timed."""

import re

from ..client import Client, require
from . import bulk, lists, operations, routes


def members(client: Client, name: str) -> set[str]:
    parts = "fields{name} inputFields{name} enumValues{name}"
    described = client.ask(f'{{__type(name:"{name}"){{{parts}}}}}')
    return {member["name"] for part in described.values() for member in part or []}


def check(client: Client) -> None:
    calls = operations.CALLS + lists.CALLS + routes.CALLS + bulk.CALLS
    fields = {operations.field_of(call) for call in calls}
    timed = dict.fromkeys(("Query", "Mutation", "Subscription"), fields)
    timed |= {name: set(re.findall(r"(\w+):", " ".join(it))) for name, it in lists.FILTERS.items()}
    timed["FileOrderField"] = set(lists.ORDERS)
    missing = [f"{name}.{it}" for name in timed for it in members(client, name) - timed[name]]
    require(not missing, f"Nothing times {', '.join(missing)}.")
