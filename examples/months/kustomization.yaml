apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- invocation.yaml
configMapGenerator:
- name: months
  files: [split.py, summarise.py, plot.ipynb, tidy.py]
generatorOptions:
  disableNameSuffixHash: true
