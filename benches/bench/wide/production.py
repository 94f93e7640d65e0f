"""Satchel's settings for the servers that tests/services runs."""

import subprocess

from ..server import make_bucket

PASSWORD = "testsecret123"
S3 = "http://127.0.0.1:19000"


def prepare() -> dict[str, str]:
    """Makes a database and a bucket."""
    sql = ["mariadb", "--no-defaults", "--host=127.0.0.1", "--port=13306", "--user=satchel"]
    subprocess.run([*sql, f"--password={PASSWORD}", "-e", "CREATE DATABASE bench"], check=True)
    make_bucket(f"{S3}/bench", f"testkey:{PASSWORD}")
    return {
        "SATCHEL_DATABASE__URL": f"mysql://satchel:{PASSWORD}@127.0.0.1:13306/bench",
        "SATCHEL_BROKER__URL": f"amqp://satchel:{PASSWORD}@127.0.0.1:15673/",
        "SATCHEL_ELASTICSEARCH__URL": "http://127.0.0.1:19200",
        "SATCHEL_S3__ENDPOINT": S3,
        "SATCHEL_S3__BUCKET": "bench",
        "SATCHEL_S3__ACCESS_KEY": "testkey",
        "SATCHEL_S3__SECRET_KEY": PASSWORD,
    }
