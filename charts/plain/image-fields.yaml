# Lets kustomize's `images` set the runner and spark images too.
images:
- kind: Deployment
  path: spec/template/metadata/annotations/headrace.dev\/runner-image
- kind: Deployment
  path: spec/template/metadata/annotations/headrace.dev\/spark-image
