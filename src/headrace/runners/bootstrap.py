"""What an image's own `python3` runs first. It is copied alone, and any Python 3 must be able to read it."""

import os
import sys

_OLDEST = (3, 9)


def start() -> None:
    if sys.version_info < _OLDEST:
        cause = (
            "the image has Python {}.{}, and Headrace needs {}.{} or later; use an image with a newer"
            " python3. Apache's Spark 3.5 images have one from 3.5.7 on, and else in their java17 tags"
        ).format(*(sys.version_info[:2] + _OLDEST))
        with open(os.environ.get("HEADRACE_TERMINATION_LOG", "/dev/termination-log"), "w") as file:  # noqa: PTH123
            file.write(cause)
        sys.exit("headrace: " + cause)
    from headrace.runners.__main__ import main

    main()


if __name__ == "__main__":
    start()
