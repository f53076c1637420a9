apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- account.yaml
- setup.yaml
- task.yaml
- graph.yaml
- protocol.yaml
- pipeline.yaml
# Each name gets a hash of its content, so an edited script is a change to the object that uses it.
configMapGenerator:
- name: report
  files: [report.py]
- name: gauges
  files: [summarise.py]
configurations:
- name-references.yaml
