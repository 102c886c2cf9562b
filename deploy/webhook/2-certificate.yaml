# Needs cert-manager. Without it, delete this file, create the Secret yourself and set caBundle in 4-registration.yaml.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: self-signed
  namespace: k8s-placement-lint
spec:
  selfSigned: {}
---
# A long-lived authority, so that renewing the serving certificate does not change what the API server trusts.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: authority
  namespace: k8s-placement-lint
spec:
  isCA: true
  commonName: k8s-placement-lint
  duration: 87600h
  secretName: authority
  issuerRef:
    name: self-signed
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: authority
  namespace: k8s-placement-lint
spec:
  ca:
    secretName: authority
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: webhook
  namespace: k8s-placement-lint
spec:
  dnsNames: [webhook.k8s-placement-lint.svc]
  secretName: webhook-tls
  issuerRef:
    name: authority
