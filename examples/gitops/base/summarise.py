"""Find the gauges that read a flood, in a CSV file with the columns gauge and level_cm."""

import csv


def main(input, context):
    rows = list(csv.DictReader(context.read_file(input["input_file"])["body"].decode().splitlines()))
    flooded = {row["gauge"] for row in rows if float(row["level_cm"]) > input["flood_cm"]}
    return {"rows": len(rows), "flooded": sorted(flooded)}
