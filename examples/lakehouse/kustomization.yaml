apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [flights.yaml, weather.yaml, silver.yaml, gold.yaml]
