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
              value: my-cluster-kafka-bootstrap:9093
            - name: KAFKA_SECURITY_PROTOCOL
              value: SASL_SSL
            # The whole folder: while Strimzi replaces its CA key, the old certificate stands beside ca.crt.
            - name: KAFKA_SSL_CA_LOCATION
              value: /cluster-ca
            - name: KAFKA_SASL_MECHANISM
              value: SCRAM-SHA-512
            - name: KAFKA_SASL_JAAS_CONFIG_FILE
              value: /user/sasl.jaas.config
            - name: PREFLIGHT_TOPICS_FILE
              value: /topics
            # What the KafkaTopic files cannot say: how the application uses each topic.
            - name: PREFLIGHT_TOPICS
              value: orders access=read group.id=shop; payments access=write
            # A pod that mounts an older file still starts after a topic has grown.
            - name: PREFLIGHT_AT_LEAST
              value: partitions,replicas
          volumeMounts:
            - {name: cluster-ca, mountPath: /cluster-ca, readOnly: true}
            - {name: user, mountPath: /user, readOnly: true}
            - {name: topics, mountPath: /topics, readOnly: true}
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
      volumes:
        # The cluster's CA. A ca.crt in the user's secret is the clients' CA, and does not verify a broker.
        - name: cluster-ca
          secret: {secretName: my-cluster-cluster-ca-cert}
        - name: user
          secret: {secretName: shop}
        - name: topics
          configMap: {name: shop-topics}
