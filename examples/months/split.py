"""Write each month's flights to a folder of its own, and output the list of folders."""

import argparse
import json
import os
from pathlib import Path

from pyspark.sql import SparkSession

parser = argparse.ArgumentParser()
parser.add_argument("--flights", required=True)
parser.add_argument("--scratch", required=True)
args = parser.parse_args()

spark = SparkSession.builder.getOrCreate()
flights = spark.read.csv(args.flights, header=True, nullValue="NA").select("month", "dep_delay").cache()
flights.write.mode("overwrite").partitionBy("month").json(args.scratch)
months = sorted(int(row.month) for row in flights.select("month").distinct().collect())
spark.stop()

output = {"months": [{"month": month, "folder": f"{args.scratch}/month={month}"} for month in months]}
Path(os.environ["HEADRACE_OUTPUT"]).write_text(json.dumps(output))
