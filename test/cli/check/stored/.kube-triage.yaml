kubernetesVersion: "1.30"
exclude: ["vendor/**"]
partial: ["patches/**"]
severity: { api-deprecated: "off" }
failOn: error
baseline: .kube-triage-baseline.json
overrides:
  - { files: ["clusters/prod/**"], snapshot: clusters/prod.snapshot.json }
charts: []
