"""Events to many sockets. node/subscribers.js is the client."""

import json
import subprocess

from ..client import Client, decode, encode
from ..server import Server
from .report import Figures
from .servers import node_script

EVENTS_A_SECOND = 20
MOST_SECONDS = 45


def mint_tokens(client: Client, count: int) -> list[str]:
    tokens: list[str] = []
    while len(tokens) < count:
        fields = " ".join(
            f'u{user}:createToken(user:"{user}",role:VIEWER){{token error{{message}}}}'
            for user in range(len(tokens), min(len(tokens) + 50, count))
        )
        answer = client.post(encode(f"mutation{{{fields}}}"))
        decode(answer)
        tokens += [result["token"] for result in json.loads(answer)["data"].values()]
    return tokens


def measure(server: Server, subscribers: int, seconds: int) -> Figures:
    client = server.client()
    client.wait_until_stored()
    # Their ids have to fit in one page.
    events = EVENTS_A_SECOND * min(seconds, MOST_SECONDS)
    page = client.ask("query($n:Int){files(first:$n){nodes{id}}}", n=events + 1)
    spare, *ids = (file["id"] for file in page["nodes"])
    plan = {
        "port": server.port,
        "pid": server.process.pid,
        "key": server.headers["Authorization"].split()[1],
        "tokens": mint_tokens(client, subscribers),
        "rate": EVENTS_A_SECOND,
        "spareId": spare,
        "fileIds": ids,
    }
    server.forget_peak()
    output = subprocess.check_output(node_script("subscribers"), input=json.dumps(plan).encode())
    figures = json.loads(output) | {"memory": server.peak_mib()}
    return {f"events {key}": value for key, value in figures.items()}
