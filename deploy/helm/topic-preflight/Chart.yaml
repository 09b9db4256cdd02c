apiVersion: v2
name: topic-preflight
description: Adds a start-up gate for Apache Kafka to a pod, as an init container or a native sidecar
type: library
version: 0.2.0
