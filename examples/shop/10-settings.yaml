apiVersion: v1
kind: ConfigMap
metadata:
  name: checkout
  namespace: shop
data:
  DATABASE_URL: postgres://db.shop:5432/orders
