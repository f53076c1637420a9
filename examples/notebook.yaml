# Runs a notebook once. The executed copy goes under the namespace's HEADRACE_OUTPUT_URI.
apiVersion: v1
kind: ConfigMap
metadata:
  name: report
data:
  report.ipynb: |
    {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": [
      {"id": "sum", "cell_type": "code", "metadata": {}, "execution_count": null, "outputs": [], "source": [
        "import os\n",
        "from pyspark.sql import SparkSession\n",
        "numbers = SparkSession.builder.getOrCreate().range(int(os.environ['TASK_below']))\n",
        "print('The sum is', numbers.groupBy().sum().first()[0])"]}]}
---
apiVersion: headrace.dev/v1
kind: LakeTask
metadata:
  name: report
spec:
  triggerSpec:
    type: ON_DEMAND
  executionSpec:
    args:
      below: "101"
  notebook:
    notebook: configmap://report/report.ipynb
    infrastructureSpec:
      batch: {executorsCount: 2, maxExecutorsCount: 2}
