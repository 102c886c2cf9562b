apiVersion: v1
kind: ConfigMap
metadata:
  name: webhook
  namespace: k8s-placement-lint
data:
  # Read at start-up. Before enforcing, declare under nodePools each pool that can scale to zero.
  config.yaml: |
    nodePools: []
    external: []
    rules: {}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: webhook
  namespace: k8s-placement-lint
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: k8s-placement-lint
  template:
    metadata:
      labels:
        app.kubernetes.io/name: k8s-placement-lint
    spec:
      serviceAccountName: webhook
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: k8s-placement-lint
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: webhook
          # No image is published: build deploy/Dockerfile, push it, and name it here.
          image: registry.example.com/k8s-placement-lint:0.2.0
          args:
            - serve
            - --mode=warn
            - --config=/etc/k8s-placement-lint/config.yaml
            - --tls-cert=/etc/tls/tls.crt
            - --tls-key=/etc/tls/tls.key
          ports:
            - name: https
              containerPort: 8443
          readinessProbe:
            httpGet: { scheme: HTTPS, port: https, path: /readyz }
            periodSeconds: 5
          livenessProbe:
            httpGet: { scheme: HTTPS, port: https, path: /healthz }
            timeoutSeconds: 5
          lifecycle:
            # Reviews keep arriving until the Service's endpoints have been updated.
            preStop:
              exec:
                command: [sleep, "5"]
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: config, mountPath: /etc/k8s-placement-lint, readOnly: true }
            - { name: tls, mountPath: /etc/tls, readOnly: true }
      volumes:
        - name: config
          configMap:
            name: webhook
        - name: tls
          secret:
            secretName: webhook-tls
---
apiVersion: v1
kind: Service
metadata:
  name: webhook
  namespace: k8s-placement-lint
spec:
  selector:
    app.kubernetes.io/name: k8s-placement-lint
  ports:
    - name: https
      port: 443
      targetPort: https
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: webhook
  namespace: k8s-placement-lint
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: k8s-placement-lint
