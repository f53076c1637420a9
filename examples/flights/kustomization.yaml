apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- task.yaml
configMapGenerator:
- name: delays
  files: [main.py]
configurations:
- name-references.yaml
