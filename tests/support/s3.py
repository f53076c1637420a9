"""SeaweedFS on loopback, with the bucket `lake`."""

import os
from contextlib import contextmanager
from dataclasses import dataclass
from unittest import mock

from obstore.exceptions import BaseError
from obstore.store import S3Store

from headrace.dev.tools import tool
from tests.support.processes import free_port, listening, running
from tests.support.waiting import eventually


@dataclass(frozen=True)
class S3:
    port: int

    @property
    def env(self):
        keys = {
            "AWS_ACCESS_KEY_ID": "lake",
            "AWS_SECRET_ACCESS_KEY": "lake's secret",
            "AWS_REGION": "us-east-1",
        }
        return keys | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}"}

    def in_variables(self):
        return mock.patch.dict(os.environ, self.env, AWS_EC2_METADATA_DISABLED="true")

    def bucket(self):
        config = {key.lower(): value for key, value in self.env.items()}
        return S3Store(
            "lake", config=config, client_options={"allow_http": True}, retry_config={"max_retries": 1}
        )


@contextmanager
def s3_server(folder):
    server, data, log = S3(free_port()), folder / "s3", folder / "s3.log"
    data.mkdir()
    ports = [
        f"-{part}.port{kind}={free_port()}"
        for part in ("master", "volume", "filer")
        for kind in ("", ".grpc")
    ]
    command = [
        *(
            tool("weed"),
            "-logtostderr",
            "server",
            f"-dir={data}",
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            *ports,
        ),
        *("-master.electionTimeout=200ms", "-master.volumeSizeLimitMB=256", "-master.telemetry=false"),
        *(
            "-volume.max=50",
            "-s3",
            f"-s3.port={server.port}",
            "-s3.port.iceberg=0",
            f"-s3.port.grpc={free_port()}",
        ),
    ]

    def writable():
        try:
            return listening(server.port) and server.bucket().put("ready", b"!")
        except (BaseError, OSError):
            return False

    with running(command, log, cwd=folder, env=server.env):
        eventually(writable, 90, lambda: log.read_text()[-2000:])
        yield server
