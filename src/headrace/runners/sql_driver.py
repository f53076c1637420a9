"""The Spark application behind `sqlScript` and `sqlScriptFile`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

# Spark runs this file as a script. Its neighbours must be importable by their full names only.
sys.path[0] = str(Path(__file__).parents[2])

from pyspark.sql import SparkSession

from headrace.runners import sql_script
from headrace.runners.plan import INPUT, SQL_FILE, Plan, Role

_OWN_FILES = ("part-", "_SUCCESS", "_temporary", ".")


def main() -> None:
    plan = Plan.load()
    (path,) = plan.paths(Role.MAIN) or [INPUT / SQL_FILE]
    statements = sql_script.statements(path.read_bytes().decode("utf-8-sig"))
    if not statements:
        raise ValueError("the script has no statements")
    spark = SparkSession.builder.getOrCreate()
    variables = dict(plan.variables)
    for key, value in variables.items():
        spark.conf.set(key, value if key.startswith("spark.") else sql_script.literal(value))
    for number, statement in enumerate(statements, 1):
        print(f"Statement {number} of {len(statements)}: {' '.join(statement[:200].split())}")
        result = spark.sql(sql_script.substitute(statement, variables))
        variables.pop(sql_script.assigned(statement) or "", None)
        if number == len(statements) and plan.output_uri:
            _save(spark, result, plan.output_uri, plan.output_format)
        elif result.columns:
            result.show(truncate=False)
    spark.stop()


def _save(spark: Any, result: Any, uri: str, format_: str) -> None:
    """Replace an earlier result, so that a retry doubles nothing, but never any other files."""
    if not result.columns:
        raise ValueError("--output_location needs a script that ends with a query")
    folder = spark._jvm.org.apache.hadoop.fs.Path(uri)
    storage = folder.getFileSystem(spark._jsc.hadoopConfiguration())
    names = [it.getPath().getName() for it in storage.listStatus(folder)] if storage.exists(folder) else []
    if others := [name for name in names if not name.startswith(_OWN_FILES)]:
        raise ValueError(
            f"--output_location {uri} holds other files, such as {others[0]}; name a folder of its own"
        )
    result.write.mode("overwrite").format(format_).option("header", "true").save(uri)


if __name__ == "__main__":
    main()
