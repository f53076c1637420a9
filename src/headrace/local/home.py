"""The folder `.headrace` in the working directory, which holds the local lake and its index."""

from dataclasses import dataclass
from pathlib import Path

from headrace.pod import local_bucket

NAMESPACE = "local"
BUCKET = local_bucket.NAME  # what programs call the folder `files`


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def here(cls) -> "Home":
        return cls(Path.cwd() / ".headrace")

    @property
    def has_lake(self) -> bool:
        return (self.path / "lake.ducklake").exists()

    @property
    def connection(self) -> dict[str, str]:
        return {"catalog": f"file:{self.path / 'lake.ducklake'}", "data": f"{self.path / 'data'}/"}

    @property
    def store(self) -> str:
        return f"sqlite:///{self.path / 'store.db'}"

    @property
    def files(self) -> Path:
        return self.path / "files"

    def make(self) -> None:
        self.files.mkdir(parents=True, exist_ok=True)
        (self.path / ".gitignore").write_text("*\n")
