"""Convert the flights to Parquet, and work out each airport's mean departure delay."""

import argparse

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

parser = argparse.ArgumentParser()
parser.add_argument("--input", required=True)
parser.add_argument("--output", required=True)
args = parser.parse_args()

spark = SparkSession.builder.getOrCreate()
flights = spark.read.csv(args.input, header=True, nullValue="NA")
flights = flights.withColumn("dep_delay", F.col("dep_delay").cast("double"))
flights.write.mode("overwrite").parquet(f"{args.output}/flights")

delays = (
    spark.read.parquet(f"{args.output}/flights")
    .groupBy("origin")
    .agg(F.count("*").alias("flights"), F.avg("dep_delay").alias("mean_delay"))
)
delays.coalesce(1).write.mode("overwrite").parquet(f"{args.output}/delays")
spark.stop()
