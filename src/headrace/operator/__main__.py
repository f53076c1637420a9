"""Starts the operator.

It reads its settings from HEADRACE_SETTINGS, and its store's URL from HEADRACE_STORE.
"""

import json
import os
import signal
import sys
from datetime import UTC, datetime
from functools import partial

import uvloop

from headrace.api.problems import Invalid, parse
from headrace.api.settings import Settings
from headrace.core.validation.specs import check_settings
from headrace.operator import logs, replica
from headrace.operator.storage.store_guard import WrongStore
from headrace.pod.collector import collect_seldom


def _settings() -> Settings:
    values = json.loads(os.environ["HEADRACE_SETTINGS"])
    values["run"] |= {
        "runnerImage": os.environ["HEADRACE_RUNNER_IMAGE"],
        "sparkImage": os.environ["HEADRACE_SPARK_IMAGE"],
    }
    settings = parse(Settings, values)
    if problems := check_settings(settings.run):
        raise Invalid(problems)
    return settings


def main() -> None:
    logs.set_up()
    collect_seldom()
    # This handler serves until kopf installs its own. The operator can stop safely at any moment.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        settings = _settings()
    except (Invalid, ValueError) as error:
        sys.exit(f"the chart's values are not valid: {error}")
    try:
        uvloop.run(replica.run(settings, os.environ["HEADRACE_STORE"], partial(datetime.now, UTC)))
    except WrongStore as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
