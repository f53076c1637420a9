apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- pipelines.yaml
configMapGenerator:
- name: instruments
  files: [convert.py, summarise.py]
generatorOptions:
  disableNameSuffixHash: true
