# Staging: the same topics under the prefix `staging.`, with fewer replicas.
# Kustomize patches the KafkaTopics, but not the copy of their file that the gate mounts. So two variables say the same.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../strimzi]
patches:
  - target: {kind: KafkaTopic}
    patch: |
      - {op: replace, path: /spec/replicas, value: 2}
      - {op: replace, path: /spec/config/min.insync.replicas, value: 1}
  - target: {kind: KafkaTopic, name: orders}
    patch: |
      - {op: add, path: /spec/topicName, value: staging.orders}
  - target: {kind: KafkaTopic, name: payments}
    patch: |
      - {op: add, path: /spec/topicName, value: staging.payments}
  - target: {kind: KafkaUser}
    patch: |
      - {op: replace, path: /spec/authorization/acls/0/resource/name, value: staging.orders}
      - {op: replace, path: /spec/authorization/acls/1/resource/name, value: staging.payments}
  - target: {kind: Deployment}
    patch: |
      - op: add
        path: /spec/template/spec/initContainers/0/env/-
        value: {name: PREFLIGHT_TOPIC_PREFIX, value: staging.}
      - op: add
        path: /spec/template/spec/initContainers/0/env/-
        value: {name: PREFLIGHT_OVERRIDES, value: replicas=2 min.isr=1}
