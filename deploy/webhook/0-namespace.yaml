# The files are numbered because `kubectl apply -f` sends them in the order of their names.
apiVersion: v1
kind: Namespace
metadata:
  name: k8s-placement-lint
  labels:
    pod-security.kubernetes.io/enforce: restricted
