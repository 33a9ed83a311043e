apiVersion: example.com/v1
kind: Widget
metadata: { name: big }
spec: { size: 11 }
