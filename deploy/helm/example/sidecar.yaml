# Values for the gate as a native sidecar. Its contract is in a ConfigMap, so a change is reloaded and restarts no pod.
sidecar: true
topicsFile: |
  orders   partitions=6   replicas=3 min.insync.replicas=2
  payments partitions>=12 replicas=3

topicPreflight:
  topics: null
  topicsVolume: topics
