# How many pods serve the shop.
replicaCount: 1

image:
  repository: example.com/shop
  tag: 1.4.2
  # When the kubelet fetches the image.
  pullPolicy: IfNotPresent

# The container's requests and limits.
resources: {}

# More environment variables for the container.
extraEnv: []
