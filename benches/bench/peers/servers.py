"""How each server is set up."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..server import Server, make_bucket, satchel, scratch

GRAPHQL_PEERS = ("Apollo", "Mercurius")
FILE_PEERS = ("MinIO", "copyparty")
# nginx hashes, syncs and records nothing, so it is a ceiling and no rival.
SERVERS = ("Satchel", *GRAPHQL_PEERS, *FILE_PEERS, "nginx", "XlsxWriter")
MINIO_USER, MINIO_PASSWORD = "bench", "bench-password"

NGINX = """
daemon off; master_process off; user root; pid nginx.pid; events {}
http {
    access_log off; sendfile on; keepalive_requests 1000000;
    client_max_body_size 0; client_body_buffer_size 1m;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
    uwsgi_temp_path tmp; scgi_temp_path tmp;
    server { listen 127.0.0.1:PORT; root files; dav_methods PUT; }
}
"""


def node_script(name: str) -> list[str]:
    return ["node", f"{os.environ['BENCH_CACHE']}/node/{name}.js"]


def peer(name: str, directory: Path) -> Server:
    server = Server(name, directory)
    port = str(server.port)
    (directory / "files").mkdir()
    match name:
        case "Apollo" | "Mercurius":
            server.command = [*node_script(name.lower()), port]
            server.settings = {"NODE_ENV": "production"}
            server.headers = {"Apollo-Require-Preflight": "true"}
        case "MinIO":
            server.command = ["minio", "server", "files", "--address", f"127.0.0.1:{port}"]
            server.command += ["--certs-dir", "certs"]
            server.settings = {
                f"MINIO_{it}": "off" for it in ("UPDATE", "BROWSER", "CALLHOME_ENABLE")
            }
            server.settings |= {
                "MINIO_ROOT_USER": MINIO_USER,
                "MINIO_ROOT_PASSWORD": MINIO_PASSWORD,
            }
            server.ready_path, server.put_path = "/minio/health/cluster", "/bench/"
        case "copyparty":
            # With -e2d it keeps an index of its files, as the others do.
            server.command = ["copyparty", "-i", "127.0.0.1", "-p", port, "-v", "files::rw", "-e2d"]
            server.command += ["-q", "--http-only", "--no-crt", "--no-thumb"]
            server.settings = {"XDG_CONFIG_HOME": str(directory)}
            server.ready_path, server.put_path = "/?ls", "/"
        case "nginx":
            (directory / "nginx.conf").write_text(NGINX.replace("PORT", port))
            server.command = ["nginx", "-p", str(directory), "-c", "nginx.conf", "-e", "stderr"]
            server.put_path = "/"
    return server


@contextmanager
def fresh(name: str, binary: Path) -> Iterator[Server]:
    with scratch() as directory:
        server = satchel(binary, directory, {}) if name == "Satchel" else peer(name, directory)
        with server.running():
            if name == "MinIO":
                open_bucket(server)
            yield server


def open_bucket(server: Server) -> None:
    """wrk cannot sign requests, so MinIO is spared checking them."""
    rule = {"Effect": "Allow", "Principal": "*", "Resource": "arn:aws:s3:::bench/*"}
    statements = [rule | {"Action": action} for action in ("s3:PutObject", "s3:GetObject")]
    policy = json.dumps({"Version": "2012-10-17", "Statement": statements})
    make_bucket(f"{server.client().url}/bench", f"{MINIO_USER}:{MINIO_PASSWORD}", policy)
