# A small made-up cluster, in the form of `kubectl get nodes -o yaml`.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata:
      name: general-1
      labels:
        kubernetes.io/hostname: general-1
        kubernetes.io/os: linux
        topology.kubernetes.io/zone: eu-west-1a
        pool: general
    status:
      allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
      conditions:
        - {type: Ready, status: "True"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: general-2
      labels:
        kubernetes.io/hostname: general-2
        kubernetes.io/os: linux
        topology.kubernetes.io/zone: eu-west-1b
        pool: general
    status:
      allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
      conditions:
        - {type: Ready, status: "True"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: payments-1
      labels:
        kubernetes.io/hostname: payments-1
        kubernetes.io/os: linux
        topology.kubernetes.io/zone: eu-west-1a
        pool: payments
    spec:
      taints:
        - {key: dedicated, value: payments, effect: NoSchedule}
    status:
      allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
      conditions:
        - {type: Ready, status: "True"}
