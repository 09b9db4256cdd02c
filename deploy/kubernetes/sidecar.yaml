# The gate as a native sidecar (Kubernetes 1.29 or later). The application starts once /startup answers 200.
# There is no readiness probe, so that a Kafka outage does not take every pod out of its Service.
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-topics
data:
  topics.txt: |
    orders   partitions=6   replicas=3 min.insync.replicas=2
    payments partitions>=12 replicas=3
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: topics
          configMap: {name: shop-topics}
      initContainers:
        - name: topic-preflight
          image: topic-preflight:0.2.0 # as built from the Dockerfile and pushed to your registry
          args: [watch]
          restartPolicy: Always
          env:
            - name: KAFKA_BOOTSTRAP_SERVERS
              value: kafka:9092
            - name: PREFLIGHT_TOPICS_FILE
              value: /etc/topic-preflight
          # The sidecar reloads the contract when the ConfigMap changes. A mount with subPath would never change.
          volumeMounts:
            - {name: topics, mountPath: /etc/topic-preflight, readOnly: true}
          ports:
            - {name: preflight, containerPort: 9466}
          # It outlasts PREFLIGHT_TIMEOUT, so that the gate ends by itself and leaves its reason.
          startupProbe:
            httpGet: {path: /startup, port: preflight}
            periodSeconds: 1
            failureThreshold: 75
          # Enough for about 1,000 topics of 12 partitions, by the figures in docs/performance.md.
          resources:
            requests: {cpu: 10m, memory: 8Mi}
            limits: {memory: 32Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
      containers:
        - name: app
          image: your-application:1.0
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
