# The application starts only after the gate has passed. `kubectl describe pod` shows why it has not.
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
      initContainers:
        - name: topic-preflight
          image: topic-preflight:0.2.0 # as built from the Dockerfile and pushed to your registry
          env:
            - name: KAFKA_BOOTSTRAP_SERVERS
              value: kafka:9092
            - name: PREFLIGHT_TOPICS
              value: |
                orders   partitions=6   replicas=3 min.insync.replicas=2
                payments partitions>=12 replicas=3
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
