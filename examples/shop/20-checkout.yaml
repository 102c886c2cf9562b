apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: checkout
  template:
    metadata:
      labels:
        app: checkout
    spec:
      nodeSelector:
        pool: payments
      containers:
        - name: checkout
          image: example.com/checkout:1.4
          env:
            - name: DATABASE_URL
              valueFrom:
                configMapKeyRef:
                  name: checkout
                  key: DATABASE_URI
