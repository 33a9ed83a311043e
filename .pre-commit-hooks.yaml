- id: kube-triage
  name: kube-triage
  description: Checks Kubernetes manifests, charts and overlays, as .kube-triage.yaml says. It sends no request.
  entry: kube-triage check --offline --workspace .
  language: node
  files: \.(ya?ml|json|tpl)$
  # One run sees all the files, and so the links between them.
  require_serial: true
