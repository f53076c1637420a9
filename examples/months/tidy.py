"""Delete the folders that are no longer needed."""

import json
import os
from pathlib import Path

from obstore.store import from_url

print("The run's outcome:", os.environ["HEADRACE_OUTCOME"])
for uri in json.loads(Path(os.environ["HEADRACE_INPUT"]).read_text())["folders"]:
    folder = from_url(uri, client_options={"allow_http": True})
    folder.delete([item["path"] for item in folder.list().collect()])
    print("Deleted", uri)
