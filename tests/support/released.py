"""What the first release, commit 9185242, stored. Its own code wrote these files, so never edit them."""

import io
import json
import subprocess
import tarfile

from tests.support.manifests import REPOSITORY

RELEASED = REPOSITORY / "tests/promises/released"
RELEASE = "9185242"


def unpack_source(folder):
    source = subprocess.run(["git", "archive", RELEASE], cwd=REPOSITORY, capture_output=True, check=True)
    with tarfile.open(fileobj=io.BytesIO(source.stdout)) as files:
        files.extractall(folder, filter="data")


def objects():
    """Return its custom resources as the API server had them. The invocation `mid-run` has not ended."""
    return json.loads((RELEASED / "objects.json").read_text())
