image: your-application:1.0

# sidecar.yaml turns these two on.
sidecar: false
topicsFile: ""

# The library's values, which docs/helm.md lists.
topicPreflight:
  image: "" # required: as built from the Dockerfile and pushed to your registry
  bootstrapServers: kafka:9092
  topics: |
    orders   partitions=6   replicas=3 min.insync.replicas=2
    payments partitions>=12 replicas=3
