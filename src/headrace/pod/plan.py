"""What the operator tells the runner, and where things are in a pod."""

from __future__ import annotations

import json
import os
from dataclasses import asdict, dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any

# The variables let tests run the runner outside a pod.
ROOT = Path(os.environ.get("HEADRACE_ROOT", "/headrace"))
KUBELETS_LOG = Path("/dev/termination-log")
TERMINATION_LOG = Path(os.environ.get("HEADRACE_TERMINATION_LOG", KUBELETS_LOG))

INPUT = ROOT / "input"  # read-only: the plan, and the run's copies of ConfigMaps
CONNECTION = ROOT / "connection"  # read-only: the Secret of a SQL action
SCRATCH = ROOT / "scratch"  # shared by the stage container and the main one
WORK = SCRATCH / "work"
RUNNER = SCRATCH / "runner"
LIBRARIES = SCRATCH / "libraries"
PACKAGES = SCRATCH / "packages"
POOL_PACKAGES = SCRATCH / "pool-packages"  # a worker's, which outlast its items
TEMPORARY = SCRATCH / "tmp"
WORKER_TOKEN = ROOT / "token/token"
SPARK_SECRET = ROOT / "spark/secret"  # by which a driver and its executors know each other
HOME = SCRATCH / "home"
PASSWD = SCRATCH / "passwd"

OUTPUT = SCRATCH / "output.json"
TABLE_NOTES = SCRATCH / "tables.jsonl"  # a line of JSON for each use of the lake

# These variables hold the main container's limits in bytes and cores, or else what its node can give.
MEMORY_LIMIT, CPU_LIMIT = "HEADRACE_MEMORY_LIMIT", "HEADRACE_CPU_LIMIT"

INPUT_FILE = "input.json"
NOTEBOOK_FILE = "notebook.ipynb"
PLAN_FILE = "plan.json"
SQL_FILE = "script.sql"


class RunnerError(Exception):
    """The message says what went wrong, for the action's status."""


class Role(str, Enum):
    MAIN = "main"
    FILE = "file"
    ARCHIVE = "archive"
    JAR = "jar"
    PACKAGE = "package"


@dataclass(frozen=True)
class Source:
    """A file, as `SCHEME://LOCATION` or `SCHEME://LOCATION#NAME`."""

    uri: str
    role: Role

    @property
    def scheme(self) -> str:
        return self.uri.partition("://")[0]

    @property
    def location(self) -> str:
        return self.uri.partition("://")[2].partition("#")[0]

    @property
    def alias(self) -> str:
        return self.uri.partition("#")[2]

    @property
    def without_query(self) -> str:
        """For messages: the query of a signed URL is a credential."""
        return self.uri.partition("?")[0] if self.scheme == "https" else self.uri

    @property
    def file_name(self) -> str:
        return self.without_query.partition("#")[0].rpartition("/")[2]

    @property
    def name(self) -> str:
        return self.alias or self.file_name


@dataclass
class Plan:
    kind: str  # container, python, jar, class, sql, notebook, script, table, dbt or warm
    sources: list[Source] = field(default_factory=list)
    requirements: list[str] = field(default_factory=list)
    argv: list[str] = field(default_factory=list)
    main_class: str | None = None
    variables: dict[str, str] = field(default_factory=dict)
    output_uri: str | None = None
    output_format: str = "csv"
    properties: dict[str, str] = field(default_factory=dict)
    context: dict[str, Any] = field(default_factory=dict)  # what a script knows of its run
    request: dict[str, Any] = field(default_factory=dict)  # for a SQL engine, or dbt
    wraps: bool = True  # false for a container that runs its own command once its files are staged
    executor_pod: dict[str, Any] = field(default_factory=dict)
    warm: bool = False  # it runs in a session of the Spark application in its worker's pod
    hands_on: bool = False  # the process goes on to other actions, and may keep the lake attached for them

    def dumps(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)

    @classmethod
    def load(cls) -> Plan:
        return cls.parse((INPUT / PLAN_FILE).read_bytes())

    @classmethod
    def parse(cls, data: bytes) -> Plan:
        fields = json.loads(data)
        fields["sources"] = [Source(source["uri"], Role(source["role"])) for source in fields["sources"]]
        return cls(**fields)

    def needed(self, *, executor: bool) -> list[Source]:
        """Spark itself hands the driver's files and jars to executors."""
        return [
            it
            for it in dict.fromkeys(self.sources)
            if not executor or it.role in (Role.ARCHIVE, Role.PACKAGE)
        ]

    def paths(self, role: Role) -> list[Path]:
        return list(dict.fromkeys(self.path(source) for source in self.sources if source.role == role))

    def path(self, source: Source) -> Path:
        """Where a file is once it is staged."""
        if source.role in (Role.MAIN, Role.FILE):
            return WORK / source.name
        if source.scheme == "local":
            return Path(source.location)
        name = source.file_name if source.role == Role.ARCHIVE else source.name
        return SCRATCH / "downloads" / str(self.sources.index(source)) / name
