apiVersion: apps/v1
kind: Deployment
metadata:
  name: storefront
  namespace: shop
spec:
  replica: 3
  selector:
    matchLabels:
      app: storefront
  template:
    metadata:
      labels:
        app: storefront
    spec:
      containers:
        - name: web
          image: example.com/storefront:2.4
          env:
            - name: PORT
              value: 8080
          volumeMounts:
            - name: cache
              mountPath: /var/cache/web
