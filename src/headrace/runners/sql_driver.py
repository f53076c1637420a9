"""The Spark application behind `sqlScript` and `sqlScriptFile`."""

from __future__ import annotations

import sys
from pathlib import Path

if __name__ == "__main__":
    # Spark runs this file as a script. Its neighbours must be importable by their full names only.
    sys.path[0] = str(Path(__file__).parents[2])

from headrace.pod.plan import Plan
from headrace.runners import sql_script
from headrace.runners.sql_output import OutputFolder
from headrace.sql.engines.spark.session import new_session


def main() -> None:
    plan = Plan.load()
    script = sql_script.text_of(plan)
    if not (statements := sql_script.statements(script)):
        raise ValueError("the script has no statements")
    if unknown := sql_script.unknown_variables(script, plan.variables):
        raise ValueError(
            f"the script uses ${{{unknown[0]}}}, which is not an argument, a field of input or set by SET;"
            " correct its name, or give it a value"
        )
    spark = new_session()
    folder = OutputFolder(spark, plan.output_uri, plan.context.get("owner", "")) if plan.output_uri else None
    if folder:
        folder.earlier_result()  # refuse another's folder before any statement has changed something
    variables = dict(plan.variables)
    for key, value in variables.items():
        spark.conf.set(key, value if key.startswith("spark.") else sql_script.literal(value))
    for number, statement in enumerate(statements, 1):
        print(f"Statement {number} of {len(statements)}: {' '.join(statement[:200].split())}")
        result = spark.sql(sql_script.substitute(statement, variables))
        variables.pop(sql_script.assigned(statement) or "", None)
        if number == len(statements) and folder:
            folder.replace(result, plan.output_format)
        elif result.columns:
            result.show(truncate=False)
    spark.stop()


if __name__ == "__main__":
    main()
