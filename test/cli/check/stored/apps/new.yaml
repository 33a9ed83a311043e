apiVersion: v1
kind: ConfigMap
metadata: { name: new }
data: { a: "1", a: "2" }
