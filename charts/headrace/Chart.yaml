apiVersion: v2
name: headrace
description: Runs a data lake's Spark jobs, notebooks and containers as custom resources
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.32.0-0"
