"""The Spark application behind a SQL action on a Spark connection."""

import sys
from pathlib import Path

if __name__ == "__main__":
    # Spark runs this file as a script. Its neighbours must be importable by their full names only.
    sys.path[0] = str(Path(__file__).parents[2])
    from headrace.runners.tables import in_spark_driver

    in_spark_driver()
