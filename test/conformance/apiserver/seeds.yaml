# Valid objects that use many fields. The tests break them one field at a time.
apiVersion: v1
kind: Pod
metadata:
  name: containers
  labels: { app: web, example.com/tier: front }
  annotations: { example.com/note: text }
  finalizers: [example.com/hold]
spec:
  restartPolicy: Always
  hostname: web
  subdomain: shop
  dnsPolicy: None
  dnsConfig: { nameservers: [10.0.0.1], options: [{ name: ndots, value: "2" }] }
  hostAliases: [{ ip: 10.0.0.2, hostnames: [db.local] }]
  activeDeadlineSeconds: 60
  securityContext:
    runAsUser: 1000
    fsGroup: 1000
    fsGroupChangePolicy: Always
    supplementalGroups: [5]
    seccompProfile: { type: Localhost, localhostProfile: own.json }
    sysctls: [{ name: net.ipv4.tcp_syncookies, value: "1" }]
  initContainers:
    - { name: setup, image: setup }
    - { name: proxy, image: proxy, restartPolicy: Always, startupProbe: { grpc: { port: 9000 } } }
  containers:
    - name: web
      image: web
      imagePullPolicy: Always
      args: [serve]
      ports:
        - { name: http, containerPort: 8080, hostPort: 80, protocol: TCP }
        - { containerPort: 8081 }
      env:
        - { name: MODE, value: fast }
        - { name: NODE, valueFrom: { fieldRef: { apiVersion: v1, fieldPath: spec.nodeName } } }
        - { name: CPU, valueFrom: { resourceFieldRef: { resource: limits.cpu } } }
        - { name: KEY, valueFrom: { secretKeyRef: { name: keys, key: main, optional: true } } }
      envFrom: [{ prefix: A_, configMapRef: { name: settings } }]
      resources:
        requests: { cpu: 250m, memory: 64Mi, example.com/gpu: 1 }
        limits: { cpu: 1, memory: 128Mi, example.com/gpu: 1 }
      livenessProbe:
        httpGet: { path: /, port: http, scheme: HTTP, httpHeaders: [{ name: X-Probe, value: a }] }
        successThreshold: 1
        periodSeconds: 5
      readinessProbe: { tcpSocket: { port: 8080 } }
      lifecycle: { preStop: { exec: { command: [stop] } } }
      securityContext: { allowPrivilegeEscalation: false, privileged: false, capabilities: { drop: [ALL] } }
---
apiVersion: v1
kind: Pod
metadata: { name: volumes }
spec:
  serviceAccountName: default
  containers:
    - name: web
      image: web
      volumeMounts:
        - { name: settings, mountPath: /settings, subPath: app.conf }
        - { name: host, mountPath: /host, mountPropagation: HostToContainer }
  volumes:
    - { name: settings, configMap: { name: settings, defaultMode: 420, items: [{ key: a, path: a, mode: 256 }] } }
    - { name: keys, secret: { secretName: keys } }
    - { name: host, hostPath: { path: /var/log, type: Directory } }
    - { name: share, nfs: { server: nfs.local, path: /share } }
    - { name: data, persistentVolumeClaim: { claimName: data } }
    - { name: scratch, emptyDir: { sizeLimit: 1Gi } }
    - { name: driver, csi: { driver: csi.example.com } }
    - { name: info, downwardAPI: { items: [{ path: labels, fieldRef: { fieldPath: metadata.labels } }] } }
    - name: all
      projected:
        sources:
          - secret: { name: keys, items: [{ key: a, path: a }] }
          - serviceAccountToken: { path: token, expirationSeconds: 3600 }
    - name: own
      ephemeral:
        volumeClaimTemplate: { spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } } }
---
apiVersion: v1
kind: Pod
metadata: { name: placement }
spec:
  resources: { requests: { cpu: 1 }, limits: { cpu: 2 } }
  containers: [{ name: web, image: web, resources: { requests: { cpu: 500m }, limits: { cpu: 1 } } }]
  nodeSelector: { pool: web }
  tolerations:
    - { key: dedicated, operator: Equal, value: web, effect: NoSchedule }
    - { key: example.com/gone, operator: Exists, effect: NoExecute, tolerationSeconds: 30 }
  topologySpreadConstraints:
    - maxSkew: 1
      minDomains: 2
      topologyKey: zone
      whenUnsatisfiable: DoNotSchedule
      nodeTaintsPolicy: Honor
      labelSelector: { matchLabels: { app: web } }
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions: [{ key: zone, operator: In, values: [a] }]
            matchFields: [{ key: metadata.name, operator: NotIn, values: [node-1] }]
      preferredDuringSchedulingIgnoredDuringExecution:
        - { weight: 10, preference: { matchExpressions: [{ key: cores, operator: Gt, values: ["4"] }] } }
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - topologyKey: zone
          namespaces: [shop]
          labelSelector: { matchExpressions: [{ key: app, operator: Exists }] }
      preferredDuringSchedulingIgnoredDuringExecution:
        - { weight: 1, podAffinityTerm: { topologyKey: zone } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 2
  minReadySeconds: 5
  progressDeadlineSeconds: 60
  strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 25%, maxUnavailable: 0 } }
  selector: { matchLabels: { app: web }, matchExpressions: [{ key: tier, operator: In, values: [front] }] }
  template:
    metadata: { labels: { app: web, tier: front } }
    spec: { restartPolicy: Always, containers: [{ name: web, image: web }] }
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: agent }
spec:
  updateStrategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  selector: { matchLabels: { app: agent } }
  template:
    metadata: { labels: { app: agent } }
    spec:
      { hostNetwork: true, containers: [{ name: agent, image: agent, ports: [{ containerPort: 80, hostPort: 80 }] }] }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db }
spec:
  serviceName: db
  podManagementPolicy: Parallel
  updateStrategy: { type: RollingUpdate, rollingUpdate: { partition: 1 } }
  selector: { matchLabels: { app: db } }
  template:
    metadata: { labels: { app: db } }
    spec: { containers: [{ name: db, image: db, volumeMounts: [{ name: data, mountPath: /data }] }] }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
---
apiVersion: batch/v1
kind: Job
metadata: { name: migrate }
spec:
  completionMode: Indexed
  completions: 2
  parallelism: 2
  backoffLimit: 1
  template:
    spec:
      {
        restartPolicy: Never,
        containers: [{ name: migrate, image: migrate, command: [up], env: [{ name: A, value: a }] }],
      }
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: report }
spec:
  schedule: "*/5 1-3 * jan,2 mon"
  timeZone: Europe/Berlin
  concurrencyPolicy: Forbid
  jobTemplate:
    spec: { template: { spec: { restartPolicy: OnFailure, containers: [{ name: report, image: report }] } } }
---
{
  apiVersion: v1,
  kind: ConfigMap,
  metadata: { name: fixed },
  immutable: true,
  data: { a.conf: x },
  binaryData: { b: eA== },
}
---
{
  apiVersion: v1,
  kind: Secret,
  metadata: { name: tls },
  type: kubernetes.io/tls,
  data: { tls.crt: eA== },
  stringData: { tls.key: x },
}
---
{
  apiVersion: v1,
  kind: Secret,
  metadata: { name: pull },
  type: kubernetes.io/dockerconfigjson,
  stringData: { .dockerconfigjson: "{}" },
}
---
apiVersion: v1
kind: Service
metadata: { name: web }
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  loadBalancerSourceRanges: [10.0.0.0/8]
  selector: { app: web }
  ports:
    - { name: http, port: 80, targetPort: http, nodePort: 30080, protocol: TCP }
    - { name: dns, port: 53, targetPort: 5353, protocol: UDP }
---
{ apiVersion: v1, kind: Service, metadata: { name: db }, spec: { clusterIP: None, ports: [{ port: 5432 }] } }
---
{ apiVersion: v1, kind: Service, metadata: { name: far }, spec: { type: ExternalName, externalName: example.com. } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: web }
spec:
  ingressClassName: nginx
  tls: [{ hosts: ["*.example.com"], secretName: tls }]
  rules:
    - host: shop.example.com
      http: { paths: [{ path: /, pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }] }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: web }
spec:
  podSelector: { matchLabels: { app: web } }
  policyTypes: [Ingress]
  ingress: [{ from: [{ ipBlock: { cidr: 10.0.0.0/8 } }, { podSelector: {} }], ports: [{ port: 80, protocol: TCP }] }]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: data }
spec:
  {
    accessModes: [ReadWriteOnce],
    storageClassName: fast,
    volumeMode: Filesystem,
    resources: { requests: { storage: 1Gi } },
  }
---
apiVersion: v1
kind: PersistentVolume
metadata: { name: disk }
spec:
  accessModes: [ReadWriteOnce]
  capacity: { storage: 1Gi }
  persistentVolumeReclaimPolicy: Retain
  local: { path: /disk }
  nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [{ key: host, operator: In, values: [a] }] }] } }
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: { name: fast }
provisioner: csi.example.com
parameters: { type: ssd }
reclaimPolicy: Retain
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: web }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }
  minReplicas: 2
  maxReplicas: 4
  metrics: [{ type: Resource, resource: { name: cpu, target: { type: Utilization, averageUtilization: 80 } } }]
---
{
  apiVersion: policy/v1,
  kind: PodDisruptionBudget,
  metadata: { name: web },
  spec: { minAvailable: 50%, selector: { matchLabels: { app: web } } },
}
---
apiVersion: v1
kind: LimitRange
metadata: { name: limits }
spec:
  {
    limits:
      [{ type: Container, min: { cpu: 100m }, defaultRequest: { cpu: 200m }, default: { cpu: 1 }, max: { cpu: 2 } }],
  }
---
{ apiVersion: v1, kind: ResourceQuota, metadata: { name: quota }, spec: { hard: { requests.cpu: 400, pods: 1000 } } }
---
{ apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: { name: high }, value: 100 }
---
{ apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: { name: safe }, handler: runsc }
---
{ apiVersion: v1, kind: Namespace, metadata: { name: shop, labels: { pod-security.kubernetes.io/enforce: baseline } } }
---
{ apiVersion: v1, kind: ServiceAccount, metadata: { name: web } }
---
{
  apiVersion: rbac.authorization.k8s.io/v1,
  kind: Role,
  metadata: { name: "web:read" },
  rules: [{ apiGroups: [""], resources: [pods], verbs: [get] }],
}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: "web:read" }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view }
subjects: [{ kind: ServiceAccount, name: web, namespace: shop }, { kind: Group, name: staff }]
---
apiVersion: example.com/v1
kind: Widget
metadata: { name: small }
spec:
  size: 2
  ratio: 0.5
  colour: red
  port: http
  interval: 5m
  enabled: true
  labels: { a: b }
  extra: { anything: [1] }
  tags: [a, b]
  parts: [{ name: lid, mode: fixed }]
