replicaCont: 3

resources:
  limits:
    memory: 512MB

extraEnv:
  - name: WORKERS
    value: 8
