"""Output one month's number of flights and mean departure delay."""

import json
import os
import statistics
from pathlib import Path

from obstore.store import from_url

given = json.loads(Path(os.environ["HEADRACE_INPUT"]).read_text())
if os.environ.get("FAIL_MONTH") == str(given["month"]):
    raise RuntimeError(f"month {given['month']} was told to fail")

folder = from_url(given["folder"], client_options={"allow_http": True})
parts = [item["path"] for item in folder.list().collect() if item["path"].endswith(".json")]
flights = [json.loads(line) for part in parts for line in bytes(folder.get(part).bytes()).splitlines()]
delay = statistics.fmean(float(flight["dep_delay"]) for flight in flights if "dep_delay" in flight)
Path(os.environ["HEADRACE_OUTPUT"]).write_text(json.dumps(given | {"flights": len(flights), "delay": delay}))
