# Installs Headrace without Helm: see docs/install.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- crds/laketasks.yaml
- crds/pipelines.yaml
- crds/protocols.yaml
- crds/workflowinvocations.yaml
- charts/plain/namespace.yaml
- charts/plain/headrace.yaml
configurations:
- charts/plain/image-fields.yaml
