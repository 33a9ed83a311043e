apiVersion: v1
kind: ConfigMap
metadata: { name: old }
dta: {}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1beta3
kind: FlowSchema
metadata: { name: a }
spec: { priorityLevelConfiguration: { name: b } }
